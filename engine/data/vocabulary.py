"""What names suggest. A name never decides by itself: it nominates a column, or tips a close case.

Each concept has a pattern for a name's words, in lower case with single spaces between them. It is followed by
examples and by counterexamples, which the tests check.
"""

import re
from functools import cached_property, lru_cache

_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID)")
_UNNAMED = re.compile(r"|unnamed: \d+(?:\.\d+)?|\.\.\.\d+")


@lru_cache(maxsize=1 << 17)
def phrase_of(name: str) -> str:
    """Returns a name's words with spaces between them, or the name itself if it has none, as + and # have not."""
    if name.isalnum() and (name.islower() or name.isupper() or name.isdigit()):
        return name.casefold()
    text = _HUMP.sub(" ", name).casefold().replace("m/z", "mz").replace("n°", "nr")
    return " ".join(_WORD.findall(text)).replace("follow up", "followup") or name.strip()


def words_of(name: str) -> list[str]:
    return phrase_of(name).split()


def is_unnamed(title: str) -> bool:
    """Returns whether a title is blank, or is what a data frame puts in place of a blank."""
    return title[:1] in "Uu." and bool(_UNNAMED.fullmatch(title.casefold()))


class Concept:
    def __init__(self, pattern: str, examples: str, counterexamples: str) -> None:
        self._source = pattern
        self.examples, self.counterexamples = examples.split(", "), counterexamples.split(", ")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Compiles the pattern on first use. An import needs few of them, and compiling all would slow every start."""
        return re.compile(self._source)

    def fits(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(phrase_of(name)))


def _with(words: str, most: int = 99) -> str:
    """Returns the pattern for a name of at most so many words, one of which is among these."""
    return rf"(?=\S+(?: \S+){{0,{most - 1}}}$)(?:.* )?(?:{words})(?: .*)?$"


def _only(words: str) -> str:
    return rf"(?:{words})(?: (?:{words}))*"


# Roles. The words of the first two are in the order of preference.
OUTCOME_WORDS = ("outcome", "y", "response", "phenotype", "trait", "target", "label")
STUDY_WORDS = (
    *("study", "dataset", "data set", "cohort", "site", "centre", "center", "lab", "laboratory", "instrument"),
    *("spectrometer", "device", "source", "trial", "experiment", "group", "batch", "environment", "env", "location"),
    *("hospital", "country", "region", "year", "season", "harvest", "vintage"),
)
OUTCOME = Concept("|".join(OUTCOME_WORDS), "Y, Response", "response time, yield")
STUDY = Concept(rf"(?:{'|'.join(STUDY_WORDS)})(?: ?(?:id|name))?", "Site, study_id, cohortName", "tumour site")
OWN_STUDY = Concept("target|mine|own|ours|(?:my|our) ?(?:study|lab)", "Mine, Our lab", "miner, their lab")
CLASS = Concept("class|diagnosis|status|disease|condition|case", "Diagnosis", "smoking status")

# Samples and their labels
_SPECIMENS = "sample|specimen|subject|patient|participant|animal|mouse|plant|plot|individual|probe|tube|vial"
_NUMBERED = "(?: ?(?:id|name|no|nr|num|number|code))?"
SAMPLE = Concept(
    rf"(?:.* )?(?:id|uid|identifier|barcode|accession)|[if]id|mrn|(?:{_SPECIMENS}|well){_NUMBERED}"
    r"|(?:pat|pt|p|u?subj|record|case) ?(?:id|no|nr|num|number)",
    "ID, LabID, Sample #, patient_no, USUBJID",
    "lipid, ID2, sample weight, case",
)
LINE = Concept(rf"gid|(?:line|entry|clone|genotype|hybrid){_NUMBERED}", "Line, entry_no, GID", "baseline, line speed")
SPECIMEN = Concept(rf".*(?:{_SPECIMENS}|subj).*|id", "SampleID, id", "PlateID, WellID")
SERIAL_NUMBER = Concept("#|no|nr|index|idx|obs|record|row ?(?:names?|number|no|nr)?", "No., #, rownames", "body index")
DATE = Concept(_with(r"(?:birth|visit|scan)?date\d*|datum|fecha|datetime|timestamp|dob"), "Scan date", "arachidate")
DAY = Concept(_with("date|day|week|month|year", 3), "run day, Year", "daylight")
REMARK = Concept(_with("notes?|comments?|remarks?"), "Lab notes", "notebook")
CONTROL = Concept(_with("control|ctrl|blank|pool|qc|std|standard|wt|sample"), "QC pool", "Length")
_HOLDERS = "cage|litter|family|fam|fid|plate|batch|pen|tank|herd|household|block|dam|sire"
_INDIVIDUALS = "subject|patient|participant|person|volunteer|donor|initials|animal|mouse|plot"
HOLDER = Concept(rf"(?:.* )?(?:{_HOLDERS}){_NUMBERED}", "cage_id, FID", "participant, family history")
GROUP = Concept(
    rf"(?:.* )?(?:{_HOLDERS}|{_INDIVIDUALS}|run|chip|flow ?cell){_NUMBERED}", "Cage, volunteer", "cage weight"
)
_PLACES = "site|centre|center|clinic|hospital|lab|laboratory|instrument|machine|scanner|operator|technician"
_BATCHES = r"\w*(?:batch|plate|flowcell|chip)|(?:seq)?run|array|slide|lane|lot|kit|sequencer|session|freezer|room"
SITE = Concept(rf"(?:(?:study|trial|clinical) )?(?:{_PLACES}){_NUMBERED}", "Site, trial centre", "tumour site")
REGION = Concept(rf"(?:continent|region|country|location|farm|field|station){_NUMBERED}", "Farm", "field size")
BATCH = Concept(_with(rf"(?:{_BATCHES}|{_PLACES}|cage|tank)(?:id|no|nr|number)?", 3), "PCR plate, runid", "runner")
VARIETY = Concept(
    rf"(?:.* )?(?:variety|cultivar|breed|species|strain|line|entry|gen|genotype|type|diagnosis){_NUMBERED}",
    "Variety, cancer type",
    "baseline",
)

# Quantities
SAMPLE_TRAIT = Concept(
    _with(
        "age|sex|gender|male|female|bmi|weight|mass|height|year|month|days?|week|time|visit|batch|plate|cage|run|order"
        "|dose|temp|temperature|humidity|moisture|ph|qc|rin|depth|reads|libsize|total",
        3,
    ),
    "fat_mass, Age",
    "collagen, AGER",
)
SEX = Concept("sex|gender", "Sex", "sex hormone")
SETTING = Concept(
    _with("temp|temperature|dose|time|minutes?|hours?|days?|weeks?|months?|years?|age|depth|speed|conc|concentration"),
    "Day, dose_mg",
    "case, X",
)
_VITALS = (
    "bmi|weight|height|waist|glucose|glu|insulin|pressure|[sd]?bp|trestbps|systolic|diastolic|pulse|thickness|chol"
    "|cholesterol|hdl|ldl|creatinine|albumin|ha?emoglobin|hba1c|sodium|potassium"
)
_QUALIFIERS = "body|birth|blood|serum|plasma|fasting|resting|total|mean|baseline|skin|level|kg|g|cm|mg|dl|mmol|l|mm ?hg"
NEVER_ZERO = Concept(
    rf"(?:(?:{_QUALIFIERS}) )*(?:{_VITALS})(?: (?:{_VITALS}|{_QUALIFIERS}))*",
    "BMI, BloodPressure, fasting glucose (mg/dL)",
    "tumour_weight, insulin dose, weight loss",
)
WEIGHT = Concept(_with(r"\w*weight|wt|mass"), "body mass, Birthweight", "massage")
HEIGHT = Concept(_with(r"height|ht|stature|length"), "Body height, stature", "wavelength")
TEMPERATURE = Concept(_with(r"temp\w*|fever"), "Temp, body temperature", "attempts")
AGE = Concept(_with("age"), "Age at entry", "dosage")

# Endpoints
_SURVIVAL = "os|pfs|dfs|rfs|efs|dss|dmfs|mfs|pfi|dfi|ttp|tte|surv|survival|survtime|futime|followup|lenfol"
_SPANS = r"\w*time|t|days?|weeks?|months?|years?|yrs|mo|durat\w*|aval|fu|stop"
_CENSORING = r"cens|censor\w*|cnsr|events?"
_ENDINGS = rf"{_CENSORING}|fustat|fstat|dead|death|died|deceased|vital|alive|relapsed?|recur\w*|progress\w+|fail\w+"
_FILLERS = "overall|is|of|at|in|last|patient|to|occurred|free"
_NUMBER = r"\d\w*"
SURVIVAL = Concept(
    rf"(?:overall )?(?:{_SURVIVAL})|(?!{_with('since|prior|before|with|age')})(?={_with(_SPANS)})"
    rf"{_with(f'{_SURVIVAL}|{_ENDINGS}')}",
    "OS_Months, Follow-up (days), time to relapse, PFS",
    "reaction_time, os_status, days in hospital, months since relapse",
)
DURATION = Concept(rf"(?!{_with('age')}){_with(f'{_SURVIVAL}|{_SPANS}')}", "reaction_time, AVAL", "age in years")
BARE_TIME = Concept(_only(f"time|t|days|weeks|months|years|aval|duration|{_FILLERS}"), "Time (days)", "lag time, Month")
CENSORING = Concept(_with(_CENSORING), "Censored, os_event", "census")
CENSORED = Concept(_with(r"cens|censor\w*|cnsr"), "Censored, CNSR", "event")
LAST_SEEN = Concept(
    rf"(?!{_with('age|date')}){_with('followup|fu|lenfol|futime|contact|seen|alive|censor|censoring')}",
    "days_to_last_follow_up, last contact (days)",
    "days_to_birth, age at follow-up",
)
ENDING = Concept(_with(_ENDINGS), "Died, vital_status, relapse", "status")
STATUS_WORD = Concept(
    f"{_ENDINGS}|{_FILLERS}|survival|status|stat|state|ind|indicator|flag|delta|e|outcome|observed", "status", "smoking"
)
_RESULTS = f"{_ENDINGS}|{_SURVIVAL}|survived|mortality|responses?|responde[dr]s?|recist|bor|orr|dcb|benefit|remission"
_KINDS_OF_RESULT = r"best|objective|clinical|durable|treatment|therapy|tumou?r|pathologic\w*|complete|disease|hospital"
LATER_RESULT = Concept(
    rf"(?={_with(_RESULTS)}){_only(rf'{_RESULTS}|{_KINDS_OF_RESULT}|{_SPANS}|{_FILLERS}|status|class|group|{_NUMBER}')}",
    "Response, RECIST, best_overall_response, Progressed, 30-day mortality",
    "prior relapse, heart failure, vital capacity, stage",
)

# The values of a class or a status
_ENDED = "dead|died|deceased|death|event|relapsed?|recurred|progressed|progression|recurrence|failed|failure"
_ONGOING = "alive|survived|living|censored|disease ?free"
FATE = Concept(rf"(?:[01] )?{_only(f'{_ENDED}|{_ONGOING}')}", "Alive, 1:DECEASED", "patient, control")
EVENT = Concept(
    r"cases?|positive|pos|\+|diseased?|ill|sick|affected|patient|cancer|tumou?r|malignant|infected|responder|resistant"
    rf"|abnormal|present|(?:1 )?{_only(_ENDED)}",
    "Case, +, 1:Recurred/Progressed",
    "control",
)
NON_EVENT = Concept(
    rf"controls?|ctrl|ctl|negative|neg|-|–|healthy|normal|unaffected|benign|susceptible|absent|none"
    rf"|(?:0 )?(?:{_ONGOING})",
    "Control, -, 0:LIVING",
    "case",
)
YES = Concept("yes|y|true|t|ja|oui|high", "Yes, TRUE", "no")
NO = Concept("no|n|false|nein|non|low", "No, FALSE", "yes")

# Tables that have one feature in each row, and long tables
_FEATURES = (
    "feature|gene|transcript|probe ?set|otu|asv|taxon|snp|marker|metabolite|compound|variable|wavelength|wavenumber"
    "|clade|rsid|allele|clone"
)
FEATURE = Concept(
    rf"(?:{_FEATURES})s?(?: ?(?:id|name|symbol)| nm| cm 1)?|id ref|mz|nm", "#OTU ID, Wavelength (nm)", "gene count"
)
MARKER = Concept(r"(?:rs|snp|marker|mk?|[wtr]pt|chr) ?\d.*", "rs4680, SNP_12", "q12")
POSITION = Concept("chr|chrom|chromosome|pos|position", "#CHROM, Position", "positive")
ANNOTATION = Concept(
    r"(?!.*\d)"
    + _with(
        "chr|chrom|chromosome|contig|start|end|stop|pos|position|bp|c ?m|strand|length|width|gc|alleles?|ref|alt|qual"
        "|mz|mass|mw|rt|retention|ri|charge|score|tax|taxid|taxonomy|entrez|ids?|count|peptides|coverage"
    ),
    "row m/z, (C)M, Length",
    "ref_1, control",
)
ASSAY = Concept(
    r"(?:\w+ )?(?:assay|analyte|test|param|parameter|protein|peptide|marker|biomarker|variable|measure|measurement|item"
    r"|target|key|species|genus|cytokine|lipid|olink)(?: ?(?:name|id|code|cd))?|lbtest(?:cd)?|name|uniprot",
    "Assay, PARAMCD, test name",
    "visit",
)
OCCASION = Concept(
    _with("rep|replicate|repeat|scan|visit|time|timepoint|day|week|month|year|session|trial|dose|wave"), "Rep", "report"
)
REPLICATE = Concept(_with(r"rep\d*|replication|plot|block|env|environment"), "Plot no, Block", "cohort")
