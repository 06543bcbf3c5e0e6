"""What `recommend` prints: the report's first page or, if it is asked for details, all its sections."""

from collections.abc import Iterator

from engine.advice.several.answers import Answers
from engine.advice.several.plans import Plans
from engine.advice.several.record import Validations
from engine.base.phrases import counted
from engine.presentation import report
from engine.presentation.prediction_table import PredictionTable
from engine.presentation.report import Block
from engine.presentation.text.advice import several_words
from engine.presentation.text.blocks import Paragraph, TextTable
from engine.presentation.text.model import validation_words


def answer_blocks(answers: Answers, plans: Plans, validations: Validations, *, detailed: bool) -> Iterator[Block]:
    several = len(answers) > 1
    if several:
        yield from report.at_a_glance(answers, plans)
    page = report.short_answer if several and not detailed else report.first_page
    for label, answer, plan in zip(several_words.labels(answers), answers, plans.plans, strict=True):
        if several:
            yield Paragraph(label, "title")
        warnings = validation_words.warnings(answer, validations)
        yield from page(answer.analysis, plan, warnings=warnings, with_options=True)
        if detailed:
            yield from report.details(answer.analysis, plan)
            yield from report.appendix(answer.analysis, plan)
    if detailed:
        yield from report.history(answers, validations)
        return
    count = len({note.text for answer in answers for note in answer.analysis.notes})
    notes = f"{counted(count, 'note')} on your data" if count else "the checks on your data"
    yield Paragraph(
        f"For other sizes, the sources, the model and {notes}, add --details or --report FILE.pdf.", "muted"
    )


def prediction_blocks(table: PredictionTable) -> Iterator[Block]:
    yield Paragraph("Predictions", "heading")
    yield Paragraph(table.meaning)
    yield TextTable(table.header, tuple(map(table.shown_row, range(len(table.samples)))))
    yield from (Paragraph(note, "bullet") for note in table.notes)
