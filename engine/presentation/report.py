"""What a report says, in blocks that the HTML and the PDF both set."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.base.notes import Stage
from engine.base.phrases import quoted
from engine.data.columns.request import ImportRequest
from engine.data.columns.roles import chosen_roles
from engine.presentation.figures.advice_figures import figures
from engine.presentation.figures.figure import Figure
from engine.presentation.text import methods_paragraph, wording
from engine.presentation.text.wording import TextTable

FIGURE_WIDTH_MM = 85


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Literal["title", "heading", "verdict", "body", "muted", "bullet"] = "body"


@dataclass(frozen=True)
class Figures:
    """Side by side, each above its caption."""

    figures: tuple[Figure, ...]
    aside: str = ""
    """Text to stand beside a single figure."""


Block = Paragraph | TextTable | Figures


@dataclass(frozen=True)
class Report:
    title: str
    blocks: tuple[Block, ...]


def compose(analysis: Analysis, plan: Plan, request: ImportRequest) -> Report:
    title = f"Pooling and sample size for {quoted(analysis.outcome_name)}"
    blocks = (
        Paragraph(title, "title"),
        Paragraph(f"{wording.overview(analysis)} {wording.RANGES}", "muted"),
        *outline(analysis, plan),
        Paragraph("Methods", "heading"),
        Paragraph(methods_paragraph.paragraph(analysis, plan)),
        *(Paragraph(reference, "bullet") for reference in methods_paragraph.references(analysis)),
        Paragraph("Terms", "heading"),
        *(Paragraph(f"{term} – {meaning}", "bullet") for term, meaning in wording.TERMS.items()),
        *_record(analysis, request),
    )
    return Report(title, tuple(block for block in blocks if not _is_empty(block)))


def outline(analysis: Analysis, plan: Plan) -> Iterator[Block]:
    """The answer, in the order in which the report and the terminal give it."""
    drawn = {figure.key: figure for figure in figures(analysis, plan)}

    def row(*keys: str) -> Figures:
        return Figures(tuple(drawn[key] for key in keys if key in drawn))

    yield Paragraph("Recommendation", "heading")
    yield Paragraph(wording.headline(analysis), "verdict")
    yield Paragraph(wording.explanation(analysis))
    yield Paragraph("Sample size", "heading")
    yield Paragraph(f"{wording.sample_size(analysis, plan)} {wording.worth(analysis)}".strip())
    yield row("sample-size", "predicted-observed")
    yield Paragraph("Signal and shift", "heading")
    yield Paragraph(wording.signal(analysis))
    yield wording.source_table(analysis)
    yield Paragraph(wording.debiased_lasso(analysis), "muted")
    yield from _checks(analysis)
    yield Paragraph("Strategies", "heading")
    yield wording.strategy_table(analysis)
    chosen = analysis.recommendation.strategy
    yield Paragraph(f"{chosen.label}: {chosen.meaning}", "muted")
    yield row("strategies", "pooling-gain")
    yield Paragraph(wording.INTERPOLATOR_HEADING, "heading")
    answers, figure = f"{wording.INTERPOLATOR_CAVEAT} {wording.interpolator(analysis)}", drawn.get("interpolator-map")
    yield Figures((figure,), answers) if figure else Paragraph(answers)


def _checks(analysis: Analysis) -> Iterator[Block]:
    for stage, heading, nothing in (
        (Stage.CHECKS, "Checks on the data", wording.NOTHING_FOUND),
        (Stage.IMPORT, "What the import assumed or set aside", "Nothing was set aside or filled in."),
    ):
        yield Paragraph(heading, "heading")
        yield from [Paragraph(n.text, "bullet") for n in analysis.notes if n.stage is stage] or [Paragraph(nothing)]


def _record(analysis: Analysis, request: ImportRequest) -> Iterator[Block]:
    yield Paragraph("Record", "heading")
    yield Paragraph(
        f"Computed by Poolwise {analysis.computed_by} with the random seed {analysis.seed}. "
        f"Report written on {date.today().isoformat()}."
    )
    yield Paragraph(" ".join(f"{role}: {names}." for role, names in chosen_roles(request)))
    names = (f"{each.name} ({each.options.sheet})" if each.options.sheet else each.name for each in request.inputs)
    sums = (each.sha256() for each in request.inputs)
    yield TextTable(("Input", "SHA-256 checksum"), tuple(zip(names, sums, strict=True)))


def _is_empty(block: Block) -> bool:
    return not (
        block.text if isinstance(block, Paragraph) else block.rows if isinstance(block, TextTable) else block.figures
    )
