"""The answer as a document, in blocks that the PDF, the web page and the terminal all set."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.advice.several.answers import Answers
from engine.advice.several.plans import Plans
from engine.advice.several.record import Validations
from engine.base.phrases import listed
from engine.data.choices.roles import chosen_roles
from engine.presentation.answer.sections import DATA, MODEL, PAPERS, PLAN, SECTIONS, other_sizes, plan_section, titles
from engine.presentation.figures.figure import Figure
from engine.presentation.text import ranges
from engine.presentation.text.advice import loop_words, several_words, wording
from engine.presentation.text.advice.decision_words import guessed_target, things_to_check
from engine.presentation.text.blocks import Paragraph, TextTable, Tiles
from engine.presentation.text.documents import justification, methods_paragraph, paper_words, study_tables
from engine.presentation.text.model import equation_words, validation_words
from engine.presentation.text.outcomes.kinds import metric_of
from engine.presentation.text.record_words import model_name
from engine.presentation.text.terms import TERMS, terms_in

if TYPE_CHECKING:
    from engine.advice.several.left_out_sources import LeftOut

FIGURE_WIDTH_MM, GUTTER_MM = 85, 4
_WIDE = ("principal-axes",)


@dataclass(frozen=True)
class Figures:
    """Two side by side, each above its caption; or one, beside its caption unless it is `wide`."""

    figures: tuple[Figure, ...]
    wide: bool = False

    @property
    def width_mm(self) -> float:
        return 2 * FIGURE_WIDTH_MM + GUTTER_MM if self.wide else FIGURE_WIDTH_MM

    @property
    def caption_beside(self) -> bool:
        return len(self.figures) == 1 and not self.wide


@dataclass(frozen=True)
class NewPage:
    pass


Block = Paragraph | TextTable | Tiles | Figures | NewPage


@dataclass(frozen=True)
class Report:
    title: str
    blocks: tuple[Block, ...]


def compose(
    answers: Answers, plans: Plans, validations: Validations = (), left_out: Sequence[Sequence["LeftOut"]] = ()
) -> Report:
    """Returns the whole report. `left_out` has, for each answer, any analyses without one of its sources."""
    outcomes = list(dict.fromkeys(answer.subject.outcome for answer in answers))
    title = f"Pooling and sample size for {listed(outcomes)}"
    blocks: list[Block] = [Paragraph(title, "title")]
    if several := len(answers) > 1:
        blocks += at_a_glance(answers, plans)
    for place, (answer, plan) in enumerate(zip(answers, plans.plans, strict=True)):
        analysis = answer.analysis
        if several:
            blocks.append(Paragraph(several_words.labels(answers)[place], "title"))
        blocks += first_page(analysis, plan, warnings=validation_words.warnings(answer, validations))
        blocks += details(analysis, plan, left_out[place] if left_out else ())
        blocks += (Paragraph("Methods", "heading"), Paragraph(methods_paragraph.paragraph(analysis)))
        blocks += (Paragraph(reference, "bullet") for reference in methods_paragraph.references(analysis))
        if several:
            blocks += appendix(analysis, plan)
    blocks += _record(answers, validations)
    if not several:
        blocks += appendix(answers[0].analysis, plans.plans[0])
    return Report(title, (*blocks, Paragraph("Terms", "heading"), _terms(blocks)))


def at_a_glance(answers: Answers, plans: Plans) -> Iterator[Block]:
    yield several_words.table(answers, plans)
    yield Paragraph(several_words.joint_plan(answers, plans))


def history(answers: Answers, validations: Validations) -> Iterator[Block]:
    """Yields every validation and every earlier forecast that the project holds."""
    if validations:
        yield Paragraph("Validations", "subheading")
        yield validation_words.history(validations)
    if forecasts := loop_words.history(answers):
        yield Paragraph("Earlier forecasts", "subheading")
        yield forecasts


def short_answer(
    analysis: Analysis, plan: Plan, *, warnings: Sequence[str] = (), with_options: bool = False
) -> Iterator[Block]:
    """Yields what was asked, the three answers and what to check."""
    if guess := guessed_target(analysis.notes):
        yield Paragraph(guess.text + (" Name another with --target." if with_options else ""))
    yield Paragraph(f"{wording.overview(analysis)} {ranges.note(analysis.level)}", "muted")
    yield wording.tiles(analysis, plan)
    yield from map(Paragraph, [*validation_words.contradiction(analysis), *warnings])
    yield from things_to_check(analysis, with_options=with_options)


def first_page(
    analysis: Analysis, plan: Plan, *, warnings: Sequence[str] = (), with_options: bool = False
) -> Iterator[Block]:
    """Yields the short answer and the plan, which are enough to act on."""
    first = plan_section(analysis, plan, ranged=True)
    yield from short_answer(analysis, plan, warnings=warnings, with_options=with_options)
    yield Paragraph(PLAN, "heading")
    if first.figures:
        yield Figures((first.figures[0],), wide=True)
    yield from first.words
    yield Paragraph("How the answer was reached", "subheading")
    yield Paragraph(" ".join(wording.shaped(analysis)), "muted")
    yield NewPage()


def details(analysis: Analysis, plan: Plan, left_out: Sequence["LeftOut"] = ()) -> Iterator[Block]:
    yield Paragraph("The paragraph for a grant", "heading")
    yield Paragraph(justification.paragraph(analysis, plan))
    if not analysis.no_signal:
        yield Paragraph("Other sizes", "heading")
        yield from other_sizes(analysis, plan)
        yield from _in_pairs(plan_section(analysis, plan).figures[1:])
    metric = metric_of(analysis, plan)
    on_the_model = [*equation_words.blocks(metric), *study_tables.left_out(analysis, metric, left_out)]
    for_referees: dict[str, Iterable[Block]] = {MODEL: on_the_model, DATA: study_tables.missing(analysis)}
    for title in titles(analysis):
        if title not in (PLAN, PAPERS):
            yield from _section(title, title, analysis, plan, for_referees.get(title, ()))


def appendix(analysis: Analysis, plan: Plan) -> Iterator[Block]:
    if PAPERS in titles(analysis):
        yield from _section(PAPERS, paper_words.HEADING, analysis, plan)


def _section(title: str, heading: str, analysis: Analysis, plan: Plan, more: Iterable[Block] = ()) -> Iterator[Block]:
    section = SECTIONS[title](analysis, plan)
    yield Paragraph(heading, "heading")
    yield from section.words
    yield from more
    yield from _in_pairs(section.figures)


def _in_pairs(figures: Sequence[Figure]) -> Iterator[Figures]:
    """Yields the figures two by two. Those with rows of names go together, since they are the tall ones."""
    yield from (Figures((figure,), wide=True) for figure in figures if figure.key in _WIDE)
    rest = sorted((figure for figure in figures if figure.key not in _WIDE), key=lambda figure: not figure.y.categories)
    yield from (Figures(tuple(rest[start : start + 2])) for start in range(0, len(rest), 2))


def _terms(blocks: Sequence[Block]) -> TextTable:
    """Returns the meanings of the terms that the report uses."""
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    texts += [name for block in blocks if isinstance(block, TextTable) for name in block.header]
    texts += [str(tile) for block in blocks if isinstance(block, Tiles) for tile in block.tiles]
    texts += [figure.y.label for block in blocks if isinstance(block, Figures) for figure in block.figures]
    used = sorted({term for text in texts for term in terms_in(text)}, key=str.casefold)
    return TextTable(("Term", "Meaning"), tuple((term, TERMS[term]) for term in used))


def _record(answers: Answers, validations: Validations) -> Iterator[Block]:
    first = answers[0]
    yield Paragraph("Record", "heading")
    yield Paragraph(
        f"Computed by Poolwise {first.analysis.computed_by} with the random seed {first.analysis.seed}. "
        f"Report written on {date.today().isoformat()}."
    )
    yield Paragraph(" ".join(f"{role}: {names}." for role, names in chosen_roles(first.request)))
    yield from (Paragraph(f"{model_name(answer.identity)}.", "bullet") for answer in answers if answer.code)
    yield TextTable(("Input", "SHA-256 checksum"), tuple((file.name, file.sha256) for file in first.identity.inputs))
    yield from history(answers, validations)
