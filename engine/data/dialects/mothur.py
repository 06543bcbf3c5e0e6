"""mothur's shared file, which calls its samples groups."""

from engine.data.cells.table import Hint, Table

_OWN_COLUMNS = {"label": Hint.BOOKKEEPING, "group": Hint.ID, "numotus": Hint.BOOKKEEPING}


def hints(table: Table) -> dict[str, Hint]:
    titles = {title.casefold(): title for title in table.header[:3]}
    if not {"group", "numotus"} <= titles.keys():
        return {}
    return {titles[key]: hint for key, hint in _OWN_COLUMNS.items() if key in titles}
