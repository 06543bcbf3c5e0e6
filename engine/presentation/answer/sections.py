"""The answer's sections. The window gives the first three a tab, and the report and the terminal set them in turn."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from engine.advice.results.analysis import Analysis, FirstLook
from engine.advice.results.pictures import Pictures
from engine.advice.sample_size.goal import Plan
from engine.base.notes import Stage
from engine.presentation.answer import data_figures, model_figures, paper_figures, plan_figures, source_figures
from engine.presentation.answer.marks import study_styles, styles_of
from engine.presentation.figures.figure import Figure
from engine.presentation.figures.style import Style
from engine.presentation.text.advice import error_words, loop_words, plan_words, source_words, step_table
from engine.presentation.text.blocks import Paragraph, TextTable, sentences
from engine.presentation.text.documents import paper_words, study_tables
from engine.presentation.text.model import equation_words, model_words, validation_words
from engine.presentation.text.outcomes.kinds import metric_of

Part = Paragraph | TextTable | Figure
NOTHING_FOUND = "No duplicate rows, shared samples, outlying outcomes or copies of the outcome were found."


@dataclass(frozen=True, eq=False)
class Section:
    lead: tuple[Paragraph | TextTable, ...]
    columns: tuple[tuple[Part, ...], ...]
    """Side by side on a screen, under the lead."""
    extras: tuple[Part, ...] = ()
    """The parts that a short screen does without."""
    untitled: tuple[Figure, ...] = ()
    """The figures whose title a screen leaves out, since a tile above them says the same."""

    @classmethod
    def of(cls, lead: Iterable[Paragraph | TextTable], *columns: Iterable[Part | None]) -> "Section":
        filled = (tuple(part for part in column if part) for column in columns)
        return cls(tuple(lead), tuple(filter(None, filled)))

    @property
    def words(self) -> list[Paragraph | TextTable]:
        return [*self.lead, *(part for column in self.columns for part in column if not isinstance(part, Figure))]

    @property
    def figures(self) -> list[Figure]:
        return [part for column in self.columns for part in column if isinstance(part, Figure)]


def _said(*texts: str) -> list[Paragraph]:
    """Returns the sentences as one paragraph, or nothing if there are none."""
    return [Paragraph(text)] if (text := sentences(*texts)) else []


def plan_section(analysis: Analysis, plan: Plan, *, detailed: bool = False, ranged: bool = False) -> Section:
    """Returns the curve and its table.

    It has one size, unless it is `detailed`. The figures of its short table may be `ranged`.
    """
    lead = _said(loop_words.against_forecast(analysis, metric_of(analysis, plan)), loop_words.which(analysis, plan))
    if analysis.no_signal:
        return Section.of(lead, plan_words.finding_a_signal(analysis))
    curve = plan_figures.size_figure(analysis, plan)
    if analysis.planned:
        lead += _validation(analysis)
    if detailed:
        return replace(Section.of(lead, [curve], other_sizes(analysis, plan)), untitled=(curve,))
    table = step_table.step_table(analysis, plan, step_table.few_sizes(analysis, plan), ranged=ranged)
    chance = plan_figures.chance_figure(analysis, plan)
    return replace(Section.of(lead, [curve], [table, chance]), extras=(chance,) if chance else (), untitled=(curve,))


def other_sizes(analysis: Analysis, plan: Plan) -> list[Paragraph | TextTable]:
    table = step_table.step_table(analysis, plan, step_table.all_sizes(analysis, plan), ranged=True)
    return [table, *plan_words.outlook(analysis, plan)]


def _sources(analysis: Analysis, plan: Plan) -> Section:
    metric, signal = metric_of(analysis, plan), Paragraph(source_words.signal(analysis), "muted")
    if not analysis.sources:
        return Section.of((), [*source_words.finding_a_source(), signal, source_figures.signal_figure(metric, plan)])
    lead = _said(source_words.lending(analysis, metric), source_words.settling(analysis))
    words: list[Part] = [source_words.source_table(analysis), *_said(*source_words.oddities(analysis)), signal]
    shift, worth = source_figures.shift_figure(analysis), source_figures.worth_figure(analysis)
    if not (gain := plan_figures.gain_figure(analysis, plan)):
        return Section.of(lead, [*words, shift], [worth or source_figures.signal_figure(metric, plan)])
    return replace(Section.of(lead, [*words, shift], [gain, worth]), extras=(worth,) if worth else ())


def _model(analysis: Analysis, plan: Plan) -> Section:
    metric = metric_of(analysis, plan)
    words: list[Part] = [
        *_said(model_words.choice(analysis)),
        Paragraph(model_words.meaning(analysis), "muted"),
        model_words.strategy_table(metric, model_words.compared(analysis)),
        Paragraph(sentences(model_words.how_compared(metric), model_words.steadying(analysis)), "muted"),
        *_said(error_words.beyond_covariates(analysis), model_words.agreement(analysis)),
        *_said(model_words.measured_samples(metric)),
    ]
    strategies, effects = model_figures.strategy_figure(metric), model_figures.effects_figure(analysis)
    held_out, new = model_figures.held_out_figures(analysis), model_figures.validation_figures(analysis)
    response = model_figures.response_figure(analysis)
    section = Section.of(_validation(analysis), [*words, strategies], [*new, *held_out], [effects, response])
    extras = [strategies, response, *(held_out if new else ())]
    return replace(section, extras=tuple(filter(None, extras)))


def features_section(analysis: Analysis, plan: Plan, chosen: int = 0) -> Section:
    """Returns how the prediction changes with the `chosen` one of the leading features, and any plain equation."""
    equation = equation_words.blocks(metric_of(analysis, plan))
    if not (response := model_figures.response_figure(analysis, chosen)):
        return Section.of((), equation)
    return Section.of((), [model_figures.effects_figure(analysis, chosen)], [response], equation)


def _validation(analysis: Analysis) -> list[Paragraph]:
    findings = _said(*validation_words.findings(analysis))
    return [Paragraph("Validation", "subheading"), *findings] if findings else []


def _pictures(
    pictures: Pictures | None, styles: Mapping[str, Style], chosen: Sequence[str] = ()
) -> list[Sequence[Figure]]:
    if not pictures:
        return []
    return [[data_figures.axes_figure(pictures, styles, chosen)], data_figures.spectra_figures(pictures, styles)]


def _notes(analysis: Analysis) -> Iterator[Paragraph]:
    for stage, heading, nothing in (
        (Stage.CHECKS, "Checks on the data", NOTHING_FOUND),
        (Stage.IMPORT, "What the import assumed or set aside", "Nothing was set aside or filled in."),
    ):
        yield Paragraph(heading, "subheading")
        notes = [Paragraph(note.text, "bullet") for note in analysis.notes if note.stage is stage]
        yield from notes or [Paragraph(nothing, "muted")]


def data_section(analysis: Analysis, plan: Plan, notes: Iterable[Paragraph] = ()) -> Section:
    """Returns the figures of the samples and the table of studies. The window lists the notes in its own way."""
    return Section.of(
        (),
        *_pictures(analysis.pictures, study_styles(analysis), plan.chosen),
        [*notes, Paragraph("Studies", "subheading"), study_tables.sizes(analysis)],
    )


def _data(analysis: Analysis, plan: Plan) -> Section:
    return data_section(analysis, plan, _notes(analysis))


def _papers(analysis: Analysis, plan: Plan) -> Section:
    assert analysis.interpolator
    errors = paper_words.interpolator_errors(metric_of(analysis, plan))
    words = [*paper_words.interpolator(analysis.interpolator), errors, *paper_words.debiased_lasso(analysis)]
    figure = paper_figures.map_figure(analysis) or paper_figures.size_figure(analysis)
    return Section.of([Paragraph(paper_words.CAUTION)], words, [figure], [source_figures.gain_map_figure(analysis)])


PLAN, SOURCES, MODEL, DATA, PAPERS = "Plan", "Sources", "Model", "Data", "Papers"
SECTIONS: dict[str, Callable[[Analysis, Plan], Section]] = {
    PLAN: plan_section,
    SOURCES: _sources,
    MODEL: _model,
    DATA: _data,
    PAPERS: _papers,
}


def titles(analysis: Analysis) -> list[str]:
    """Returns the sections that this analysis has.

    A planned study has no model yet, and the papers have no answer for it.
    """
    return [title for title in SECTIONS if not (analysis.planned and title in (MODEL, PAPERS))]


def figures(analysis: Analysis, plan: Plan) -> list[Figure]:
    return [figure for title in titles(analysis) for figure in SECTIONS[title](analysis, plan).figures]


def first_look(look: FirstLook) -> Section:
    styles = styles_of(scores.study for scores in look.pictures.scores)
    return Section.of([Paragraph(error_words.first_error(look))], *_pictures(look.pictures, styles))
