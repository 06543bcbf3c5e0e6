"""The answer's five sections. The window gives each a tab, and the report and the terminal set them one by one."""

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
from engine.presentation.text import (
    error_words,
    loop_words,
    model_words,
    paper_words,
    plan_words,
    source_words,
    study_tables,
    validation_words,
)
from engine.presentation.text.blocks import Paragraph, TextTable, sentences

Part = Paragraph | TextTable | Figure
NOTHING_FOUND = "No duplicate rows, shared samples, outlying outcomes or copies of the outcome were found."
_STACKED_SOURCES = 4
"""With more, the figures of their shifts and worths each need a column."""


@dataclass(frozen=True, eq=False)
class Section:
    lead: tuple[Paragraph | TextTable, ...]
    columns: tuple[tuple[Part, ...], ...]
    """Side by side on a screen, under the lead."""
    extras: tuple[Part, ...] = ()
    """The parts that a short screen does without."""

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


def _plan(analysis: Analysis, plan: Plan) -> Section:
    curve, words = plan_figures.size_figure(analysis, plan), plan_words.outlook(analysis, plan)
    loop = sentences(loop_words.against_forecast(analysis), loop_words.which(analysis, plan))
    lead = [Paragraph(loop)] * bool(loop)
    if analysis.no_signal:
        return Section.of(lead, [curve], words)
    steps = [plan_words.step_table(analysis, plan), plan_figures.return_figure(analysis, plan)]
    return Section.of([*lead, *words, *_validation(analysis) * analysis.planned], [curve], steps)


def _sources(analysis: Analysis, plan: Plan) -> Section:
    lead = [
        Paragraph(
            sentences(source_words.signal(analysis), source_words.lending(analysis), source_words.oddities(analysis))
        )
    ]
    if not analysis.sources:
        return Section.of(lead, source_words.finding_a_source(), [source_figures.signal_figure(analysis)])
    table, gain = source_words.source_table(analysis), source_figures.gain_figure(analysis)
    shift, worth = source_figures.shift_figure(analysis), source_figures.worth_figure(analysis)
    if gain and len(analysis.sources) == 1:  # The map shows a lone source's shift with its interval.
        return Section.of([*lead, table], [gain], [worth])
    if not gain and len(analysis.sources) <= _STACKED_SOURCES:
        return Section.of([*lead, table], [shift], [worth])
    if len(analysis.sources) <= _STACKED_SOURCES:
        return Section.of(lead, [table, gain], [shift, worth])
    return Section.of(lead, [table, gain], [shift], [worth])


def _model(analysis: Analysis, plan: Plan) -> Section:
    lead = [
        Paragraph(sentences(model_words.choice(analysis), model_words.agreement(analysis))),
        Paragraph(sentences(model_words.meaning(analysis), model_words.other_figure(analysis)), "muted"),
    ]
    table, held_out = (
        model_words.strategy_table(analysis, model_words.compared(analysis)),
        model_figures.held_out_figures(analysis),
    )
    strategies, effects = model_figures.strategy_figure(analysis), model_figures.effects_figure(analysis)
    lead += _validation(analysis)
    new = model_figures.validation_figures(analysis)
    section = Section.of(lead, [table, strategies], [*new, *held_out], [effects])
    return replace(section, extras=(table, *held_out * bool(new)))


def _validation(analysis: Analysis) -> list[Paragraph]:
    text = sentences(*validation_words.findings(analysis))
    return [Paragraph("Validation", "subheading"), Paragraph(text)] * bool(text)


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


def data_section(analysis: Analysis, plan: Plan) -> Section:
    return Section.of(
        (),
        *_pictures(analysis.pictures, study_styles(analysis), plan.chosen),
        [*_notes(analysis), Paragraph("Studies", "subheading"), study_tables.sizes(analysis)],
    )


def _papers(analysis: Analysis, plan: Plan) -> Section:
    assert analysis.interpolator
    words, lasso = paper_words.interpolator(analysis.interpolator), paper_words.debiased_lasso(analysis)
    figure = paper_figures.map_figure(analysis) or paper_figures.size_figure(analysis)
    return Section.of((), [*words, paper_words.interpolator_errors(analysis), *lasso], [figure])


PLAN, SOURCES, MODEL, DATA, PAPERS = "Plan", "Sources", "Model", "Data", "Papers"
SECTIONS: dict[str, Callable[[Analysis, Plan], Section]] = {
    PLAN: _plan,
    SOURCES: _sources,
    MODEL: _model,
    DATA: data_section,
    PAPERS: _papers,
}


def titles(analysis: Analysis) -> list[str]:
    """A planned study has no model yet, and the papers no answer for it."""
    return [title for title in SECTIONS if not (analysis.planned and title in (MODEL, PAPERS))]


def figures(analysis: Analysis, plan: Plan) -> list[Figure]:
    return [figure for title in titles(analysis) for figure in SECTIONS[title](analysis, plan).figures]


def first_look(look: FirstLook) -> Section:
    styles = styles_of(each.study for each in look.pictures.scores)
    return Section.of([Paragraph(error_words.first_error(look))], *_pictures(look.pictures, styles))
