"""PLINK's .raw file, which has a pedigree before its markers."""

from engine.data.cells.table import Hint, Table

_PEDIGREE = ("fid", "iid", "pat", "mat", "sex", "phenotype")


def hints(table: Table) -> dict[str, Hint]:
    pedigree = {title.casefold(): title for title in table.header[:20] if title.casefold() in _PEDIGREE}
    if not {"pat", "mat"} <= pedigree.keys():
        return {}
    return dict.fromkeys(pedigree.values(), Hint.SAMPLE_TRAIT)
