"""What a column's name suggests about its role."""

import re

from engine.data.names import column_key

OUTCOME_NAMES = ("outcome", "y", "response", "phenotype", "trait", "target", "label")
STUDY_NAMES = (
    *("study", "dataset", "data set", "cohort", "site", "centre", "center", "lab", "laboratory", "instrument"),
    *("spectrometer", "device", "source", "trial", "experiment", "group", "batch", "environment", "env", "location"),
)
TARGET_NAMES = ("target", "mine", "own", "ours", "my study", "our study", "my lab", "our lab")

_STUDY_RANKS = {
    name + ending: rank
    for rank, name in enumerate(STUDY_NAMES)
    for ending in ("", *(joint + word for joint in ("", " ", "_", ".", "-") for word in ("id", "name")))
}
_SPECIMEN = "sample|specimen|subject|patient|participant|animal|mouse|plant|plot|individual|probe|tube|vial|well"
_ID = re.compile(
    rf"(?:.*[ _.-])?(?:id|uid|identifier|barcode|accession)|[if]id"
    rf"|(?:{_SPECIMEN})[ _.-]?(?:id|name|no\.?|nr|num|number|code|#)?"
)
_CAMEL_ID = re.compile(r".*[a-z](?:ID|Id)")
_SERIAL = re.compile(r"#|no\.?|nr\.?|n°|index|idx|obs|record|row(?:[ _.]?(?:names?|number|no|nr))?")
_UNNAMED = re.compile(r"|unnamed: \d+(?:\.\d+)?|\.\.\.\d+")
_DATE = re.compile(r"(?:^|[^a-z])(?:date|datum|fecha|datetime|timestamp|dob)(?:$|[^a-z])|date$")
_FEATURE_AXIS = re.compile(
    r"(?:feature|gene|transcript|probe ?set|otu|asv|taxon|snp|marker|metabolite|compound|variable"
    r"|wavelength|wavenumber)"
    r"s?(?:[ _.-]?(?:id|name|symbol)| ?[(\[].*)?|id_ref|m/z|nm"
)


def names_outcome(name: str) -> bool:
    return name.casefold() in OUTCOME_NAMES


def names_studies(name: str) -> bool:
    return study_rank(name) is not None


def names_samples(name: str) -> bool:
    return bool(_ID.fullmatch(column_key(name)) or _CAMEL_ID.fullmatch(name))


def names_serial_numbers(name: str) -> bool:
    return bool(_SERIAL.fullmatch(column_key(name)))


def names_nothing(name: str) -> bool:
    """True of a blank, and of what pandas and R's readr put in its place."""
    return bool(_UNNAMED.fullmatch(name.casefold()))


def names_dates(name: str) -> bool:
    return bool(_DATE.search(name.casefold()))


def names_features(name: str) -> bool:
    """True of the corner cell of a table that has one feature a row."""
    return bool(_FEATURE_AXIS.fullmatch(column_key(name)))


def study_rank(name: str) -> int | None:
    """Lower for a name that more surely labels studies."""
    return _STUDY_RANKS.get(column_key(name))
