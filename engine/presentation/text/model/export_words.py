"""What an exported model is, and what it holds of the studies."""

from collections.abc import Iterator

from engine.advice.results.predictor import Predictor
from engine.advice.several.exported import ExportedModel
from engine.base.phrases import counted
from engine.presentation.text.blocks import Paragraph, TextTable
from engine.presentation.text.model import validation_words
from engine.presentation.text.record_words import subject_name


def contents(exported: ExportedModel) -> list[Paragraph | TextTable]:
    """Returns the table of its models, and then all that the file holds."""
    rows = []
    for model, validation in zip(exported.models, exported.validations, strict=True):
        identity = model.identity
        expected = validation_words.claimed(model.claim)
        rows.append(
            (subject_name(identity.subject), identity.code, identity.computed_on, expected, validation or "None")
        )
    return [
        TextTable(("Predicts", "Model", "Fitted on", "Expected", "Validation"), tuple(rows)),
        *map(Paragraph, exported.warnings),
        Paragraph("What the file holds", "subheading"),
        *(Paragraph(text, "bullet") for text in _holdings([model.predictor for model in exported.models])),
    ]


def _holdings(predictors: list[Predictor]) -> Iterator[str]:
    columns = {column.column_name for predictor in predictors for column in predictor.columns}
    yield (
        f"The names of {counted(len(columns), 'column')} with any levels, how each is read and prepared, and its "
        "coefficients."
    )
    yield "Your study's means, which fill gaps, and the principal axes by which an unusual sample is known."
    yield "The names of the studies, their files' checksums, and the figures above."
    kernels = [term.kernel for predictor in predictors for member in predictor.members for term in member.terms]
    if landmarks := max((len(kernel.landmarks) for kernel in kernels if kernel), default=0):
        yield (
            f"The prepared features of up to {counted(landmarks, 'sample')} for each model, without their ids or "
            "outcomes. A curved model predicts by comparing with them. To share none, use straight lines only."
        )
    else:
        yield "No sample's features, outcome or id."
