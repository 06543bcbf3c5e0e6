"""Bad input that one of the user's choices would settle, worded for the command line and for the window."""

from enum import Enum

from engine.base.errors import InputError
from engine.base.phrases import quoted


class Setting(Enum):
    """A choice, with how to make it on the command line and in the window."""

    ENCODING = ("Name the encoding with --encoding.", "Choose the encoding.")
    SEPARATOR = ("If the separator is wrong, give --separator.", "Check the separator.")
    DECIMAL = ("Give --decimal point or --decimal comma.", "Choose the decimal mark.")
    HEADER = (
        "Give the row of column names with --header-row, or 0 if there is none.",
        "Choose the header row.",
    )
    SHEET = ("Choose with --sheet.", "Choose the worksheet.")
    OUTCOME = ("Name the outcome with --outcome.", "Choose the outcome.")
    STUDY = ("Name the study column with --study.", "Check the study column.")
    TARGET = ("Name your own study with --target.", "Choose your own study as the target.")
    ID = ("Name the column of sample ids with --id.", "Choose the sample id column.")
    POSITIVE = ("Name the event with --positive.", "Choose the event.")
    CLASSES = (
        "Correct any slip, set one class against the rest with --positive, or keep two by giving --only for each, as "
        "in --only {}.",
        'Under "Event", choose two classes, or one against the rest.',
    )
    GRADES = (
        "Cut them in two at a grade, as with --cut {}, or give --each-class to set each against the rest.",
        "Cut them in two at a grade, or set each against the rest.",
    )
    STATUS = ('Name the status with --status, or give --status "" for a plain number.', "Check the status.")
    TIMED = (
        'If so, give --status {}. If it is a plain number, give --status "".',
        'Under "Status", choose that column, or none if it is a plain number.',
    )
    HORIZON = ("Check --horizon.", "Choose another horizon.")
    ONLY = ("Check --only.", 'Check "Only rows with".')
    VALUES = (
        'Name the column of values with --values, or give --assays "" to read the rows as they stand.',
        'Under "Values are in", choose the column.',
    )
    GROUP = ('Name the group column with --group, or give --group "" for none.', "Check the group column.")
    COVARIATE = ("Check --adjust.", "Check the covariates.")
    BLOCK = ('Choose one with --block, or give --block "*" to use all as repeats.', "Choose the block.")
    BELOW_LIMIT = (
        "Give --below-limit low to read such cells as half the limit, or --below-limit gap to read them as gaps.",
        'Under "Below limit", choose whether such cells are low values or gaps.',
    )
    HIDDEN = (
        "Give --hidden skip to leave them out, or --hidden use.",
        'Under "Hidden cells", choose whether they count.',
    )
    ROW_ORDER = (
        "If they list the same samples in the same order, give --by-row-order.",
        'If they list the same samples in the same order, set "Match by" to "Row order".',
    )
    BATCH = (
        "To go on all the same, give --ignore {}.",
        "You can go on all the same.",
    )
    GAPS = ("Check --gap.", 'Check "Gaps".')
    LOWS = ("Check --low.", 'Check "Low values".')
    REALS = ("Check --real.", 'Check "Real values".')
    AS_WRITTEN = ("Check --as-written.", 'Check "As written".')
    WORD = (
        "If it marks a gap, give --gap {}, or for a low value --low {}. Otherwise correct the file, or leave the "
        "column out with --ignore.",
        "Say below whether it is a gap or a low value. Otherwise correct the file, or leave the column out.",
    )
    CODE = (
        "If it marks a gap, give --gap {}. If it is real, give --real {}.",
        "Say below whether it is a gap or real.",
    )
    SCANS = (
        "To choose the first samples to measure, give --choose N. If there are outcomes, name their column with "
        "--outcome, or their file with --samples.",
        "You can choose the first samples to measure. If there are outcomes, choose their column or add their file.",
    )
    CORRECTION = (
        "If the added file is the right one, give --correct.",
        "If the added file is the right one, it can replace what your study has.",
    )
    IGNORE = (
        "Correct the file, or leave the column out with --ignore.",
        'Correct the file, or click the column\'s header and choose "Left out".',
    )


class NeedsChoice(InputError):
    """`file` is the name of the input concerned, and `suggestion` the likeliest answer, to offer but not to assume."""

    def __init__(self, cause: str, setting: Setting, *, file: str = "", suggestion: str = "") -> None:
        super().__init__(f"{cause} {setting.value[0].replace('{}', quoted(suggestion))}")
        self.cause = cause
        self.setting = setting
        self.file = file
        self.suggestion = suggestion


def window_wording(error: InputError) -> str:
    """Returns the message, which points to a control where `str(error)` points to a command-line option."""
    return f"{error.cause} {error.setting.value[1]}" if isinstance(error, NeedsChoice) else str(error)
