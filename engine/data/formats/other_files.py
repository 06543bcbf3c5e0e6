"""Files that Poolwise does not read, with the way from each to a table."""

from pathlib import PurePath
from typing import NoReturn

from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import Progress

_ADVICE = {
    ".rds": 'In R, run write.csv(readRDS("{}"), "data.csv").',
    ".rda .rdata": 'In R, run load("{}"), and then write.csv(NAME, "data.csv") for the table.',
    ".mat": 'In MATLAB, load it and run writetable(NAME, "data.csv"), or writematrix.',
    ".parquet .feather .pkl .pickle .npy .npz .h5 .hdf5": "In Python, load it as a data frame and call to_csv.",
    ".h5ad .loom": "In Python, load it with anndata, and call to_df().to_csv and obs.to_csv.",
    ".biom": "Run biom convert -i {} -o table.tsv --to-tsv.",
    ".qza": "Run qiime tools export, and then biom convert --to-tsv.",
    ".bed .pgen .bgen": "Run plink2 with --export A, and open the .raw file.",
    ".bcf": "Run bcftools view {} -o data.vcf.",
    ".spc .spa .spg .sp .asd .wdf .opus": "In the instrument's software, export the spectra as CSV or JCAMP-DX.",
    ".mzml .mzxml .cdf .wiff": "Pick its peaks with MZmine, XCMS or MS-DIAL, and export the table.",
    ".jmp .pzfx .prism .numbers .mtw .mpx .accdb .mdb": "In the program that saved it, export the table as CSV.",
}
_ADVICE_BY_SUFFIX = {suffix: advice for suffixes, advice in _ADVICE.items() for suffix in suffixes.split()}


def is_other_file(source: Input) -> bool:
    return PurePath(source.name).suffix.lower() in _ADVICE_BY_SUFFIX


def refuse(source: Input, _: Progress) -> NoReturn:
    suffix = PurePath(source.name).suffix.lower()
    advice = _ADVICE_BY_SUFFIX[suffix].format(source.name)
    raise InputError(f"Poolwise cannot open {suffix} files, such as {source.name}. {advice}")
