from engine.advice.prepare import prepare
from engine.base.progress import SILENT
from tests.known_truth import together


def problem_from(*studies):
    return prepare(together(*studies), SILENT).problem
