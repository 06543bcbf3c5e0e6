"""What a column's name suggests about its role."""

import re

from engine.data.names import column_key

OUTCOME_NAMES = ("outcome", "y", "response", "phenotype", "trait", "target", "label")
CLASS_NAMES = ("class", "diagnosis", "status", "disease", "condition", "case")
"""These name the outcome if they hold two values."""
STUDY_NAMES = (
    *("study", "dataset", "data set", "cohort", "site", "centre", "center", "lab", "laboratory", "instrument"),
    *("spectrometer", "device", "source", "trial", "experiment", "group", "batch", "environment", "env", "location"),
    *("hospital", "country", "region", "year", "season", "harvest", "vintage"),
)
TARGET_NAMES = ("target", "mine", "own", "ours", "my study", "our study", "my lab", "our lab")

_STUDY_RANKS = {
    name + ending: rank
    for rank, name in enumerate(STUDY_NAMES)
    for ending in ("", *(joint + word for joint in ("", " ", "_", ".", "-") for word in ("id", "name")))
}
_SPECIMEN = "sample|specimen|subject|patient|participant|animal|mouse|plant|plot|individual|probe|tube|vial|well"
_ID = re.compile(
    rf"(?:.*[ _.-])?(?:id|uid|identifier|barcode|accession)|[if]id|mrn"
    r"|(?:pat|pt|p|u?subj|record|case)[ _.-]?(?:id|no|nr|num|number)"
    rf"|(?:{_SPECIMEN})[ _.-]?(?:id|name|no\.?|nr|num|number|code|#)?"
)
_CAMEL_ID = re.compile(r".*[a-z](?:ID|Id)")
_SERIAL = re.compile(r"#|no\.?|nr\.?|n°|index|idx|obs|record|row(?:[ _.]?(?:names?|number|no|nr))?")
_UNNAMED = re.compile(r"|unnamed: \d+(?:\.\d+)?|\.\.\.\d+")
_DATE = re.compile(r"(?:^|[^a-z])(?:date|datum|fecha|datetime|timestamp|dob)(?:$|[^a-z])|date$")
_FEATURE_AXIS = re.compile(
    r"(?:feature|gene|transcript|probe ?set|otu|asv|taxon|snp|marker|metabolite|compound|variable"
    r"|wavelength|wavenumber|clade|rsid)"
    r"s?(?:[ _.-]?(?:id|name|symbol)| ?[(\[].*)?|id_ref|m/z|nm|alleleid|cloneid"
)

_GROUP = re.compile(
    r"(?:.*[ _.-])?(?:cage|litter|family|fam|fid|plate|batch|run|pen|tank|herd|household|block|chip|flow ?cell|dam|sire"
    r"|subject|patient|participant|person|donor|animal|mouse|plot)(?:[ _.-]?(?:id|no\.?|nr|number|name|#))?"
)
_HOLDS_SEVERAL = re.compile(r"cage|litter|fam|fid|plate|batch|pen|tank|herd|household|block|dam|sire")
_BATCH = re.compile(
    r"(?:\w*(?:batch|plate|flowcell|chip)|(?:seq)?run|array|slide|lane|lot|kit|operator|technician|instrument|machine"
    r"|scanner|sequencer|site|centre|center|lab|session|freezer|cage|tank|room)(?:id|no|nr|number)?"
)
_SAMPLE_TRAITS = re.compile(
    r"age|sex|gender|male|female|bmi|weight|mass|height|year|month|day|days|week|time|visit|batch|plate|cage|run"
    r"|order|dose|temp|temperature|humidity|moisture|ph|qc|rin|depth|reads|libsize|total"
)
_NEVER_ZERO = re.compile(
    r"bmi|weight|height|waist|glucose|insulin|pressure|[sd]?bp|\w+bps|systolic|diastolic|pulse|thickness|chol|cholesterol"
    r"|hdl|ldl|creatinine|albumin|ha?emoglobin|hba1c|sodium|potassium"
)
_BOOKKEEPING = re.compile(
    r"n_(?:unmapped|multimapping|nofeature|ambiguous)|__[a-z_]+|unassigned_\w+|unmapped|unintegrated"
    r"|(?:.*;)?(?:rev|con)__.*|(?:decoy|contam)_.+|qc[ _](?:warning|deviation).*|redcap_repeat_\w+|numotus"
)
_ANNOTATIONS = re.compile(
    r"chr|chrom|chromosome|contig|start|end|stop|pos|position|bp|cm|strand|length|width|gc|allele|alleles|ref|alt"
    r"|qual|mz|mass|mw|rt|retention|ri|charge|score|tax|taxid|taxonomy|entrez|id|ids|count|peptides|coverage"
)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", name).casefold().replace("m/z", "mz"))


def is_code(label: str) -> bool:
    """True of a label such as K07 or B, which means nothing outside its study."""
    return bool(re.fullmatch(r"[^\W\d_]{1,8}[ _#-]?\d+|[A-Z]", label))


def names_groups(name: str) -> bool:
    """True of cages, plates and people: whatever may give several rows."""
    return bool(_GROUP.fullmatch(column_key(name)))


def names_several_samples(name: str) -> bool:
    """True of cages and plates, but not of people."""
    return names_groups(name) and bool(_HOLDS_SEVERAL.search(column_key(name).replace("participant", "")))


def names_batches(name: str) -> bool:
    """True of where, on what or by whom samples were handled."""
    return len(words := words_of(name)) <= 3 and any(map(_BATCH.fullmatch, words))


def names_times(name: str) -> bool:
    return len(words := words_of(name)) <= 3 and not {"date", "day", "week", "month", "year"}.isdisjoint(words)


def names_sample_trait(name: str) -> bool:
    """True of what describes a sample or its handling, such as age, fat_mass or QC."""
    return len(words := words_of(name)) <= 3 and any(map(_SAMPLE_TRAITS.fullmatch, words))


def names_bookkeeping(name: str) -> bool:
    """True of the reads that a counter gave to no gene, of decoys and contaminants, and of an assay's own checks."""
    return bool(_BOOKKEEPING.fullmatch(name.casefold()))


def names_remarks(name: str) -> bool:
    return not {"note", "notes", "comment", "comments", "remark", "remarks"}.isdisjoint(words_of(name))


def names_vital_sign(name: str) -> bool:
    """True of what cannot be 0 in the living."""
    return len(words := words_of(name)) <= 4 and any(map(_NEVER_ZERO.fullmatch, words))


def names_marker(name: str) -> bool:
    return bool(re.match(r"(?:rs|snp|marker|mk?|[wtr]pt|chr)[ _.-]?\d", name.casefold()))


def names_handling(name: str) -> bool:
    """True of a cage, a plate or an operator, which a new sample will not share. A tumour's site is none."""
    return names_groups(name) or bool(_BATCH.fullmatch("".join(words_of(name))))


def names_pedigree(name: str) -> bool:
    return name.casefold() in ("fid", "iid", "pat", "mat", "sex", "phenotype")


def names_annotation(name: str) -> bool:
    """True of what describes a feature, such as its position or its m/z."""
    return not re.search(r"\d", name) and any(map(_ANNOTATIONS.fullmatch, words_of(name.replace("(C)", "c"))))


def names_control(name: str) -> bool:
    return not {"control", "ctrl", "blank", "pool", "qc", "std", "standard", "wt", "sample"}.isdisjoint(words_of(name))


def names_position(name: str) -> bool:
    return name.casefold() in ("chr", "chrom", "chromosome", "pos", "position")


def names_outcome(name: str) -> bool:
    return name.casefold() in OUTCOME_NAMES


def names_studies(name: str) -> bool:
    return study_rank(name) is not None


def names_samples(name: str) -> bool:
    return bool(_ID.fullmatch(column_key(name)) or _CAMEL_ID.fullmatch(name))


def names_specimens(name: str) -> bool:
    """True of a sample's or a patient's id, and not of a plate's or a well's."""
    return bool(re.search(_SPECIMEN.removesuffix("|well") + "|subj|^id$", name.casefold()))


def names_serial_numbers(name: str) -> bool:
    return bool(_SERIAL.fullmatch(column_key(name)))


def names_nothing(name: str) -> bool:
    """True of a blank, and of what pandas and R's readr put in its place."""
    return name[:1] in "Uu." and bool(_UNNAMED.fullmatch(name.casefold()))


def names_dates(name: str) -> bool:
    return bool(_DATE.search(name.casefold()))


def names_features(name: str) -> bool:
    """True of the corner cell of a table that has one feature a row."""
    return bool(_FEATURE_AXIS.fullmatch(column_key(name)))


def study_rank(name: str) -> int | None:
    """Lower for a name that more surely labels studies."""
    return _STUDY_RANKS.get(column_key(name))
