"""The answers of Song, Bhattacharya and Sur, as they publish them."""

from collections.abc import Iterator

from engine.advice.results.analysis import Analysis, InterpolatorAdvice
from engine.base.phrases import counted, number
from engine.presentation.text import ranges
from engine.presentation.text.advice.error_words import is_faint
from engine.presentation.text.advice.source_words import ssr_range
from engine.presentation.text.blocks import Paragraph, TextTable, sentences
from engine.presentation.text.model import model_words
from engine.presentation.text.outcomes.metrics import Metric

HEADING = "The papers' answers, for a fit with no penalty"
CAUTION = (
    "Song, Bhattacharya and Sur study the min-norm interpolator, which passes through every sample. Poolwise does not "
    "recommend that fit, so nothing here changes the advice on pooling or on the size."
)


def interpolator(advice: InterpolatorAdvice) -> Iterator[Paragraph]:
    if advice.pool is not None:
        yield Paragraph(f"A fit with no penalty would {'gain' if advice.pool else 'lose'} by pooling.", "bullet")
    if advice.best_target_size is not None:
        yield Paragraph(
            f"Pooled, such a fit does best with {counted(round(advice.best_target_size), 'sample')} of your own, and "
            "then gets worse. That is a fault of having no penalty, and no reason to stop collecting.",
            "bullet",
        )
    yield from (Paragraph(reason, "bullet") for reason in advice.reasons)


def interpolator_errors(metric: Metric) -> TextTable:
    """Returns the interpolators' errors beside that of the model in use."""
    errors = metric.analysis.strategies
    shown = (metric.analysis.recommendation.strategy, *model_words.INTERPOLATORS)
    return model_words.strategy_table(metric, {strategy: errors[strategy] for strategy in shown if strategy in errors})


def debiased_lasso(analysis: Analysis) -> Iterator[Paragraph | TextTable]:
    if not (lasso := analysis.debiased_lasso):
        return
    yield Paragraph("The debiased Lasso", "subheading")
    yield Paragraph(sentences("This is their estimator of SNR and SSR.", *lasso.warnings))
    if not lasso.snr >= 0:
        return
    estimated = {source.study.name: ssr_range(source.ssr) for source in analysis.sources}
    unclear = analysis.no_signal or is_faint(analysis)
    rows = [("SNR", "no clear signal" if unclear else ranges.with_range(analysis.snr), number(lasso.snr, 2))]
    rows += [
        (f"SSR of {name}", estimated.get(name, ""), number(value, 2) if value >= 0 else "none")
        for name, value in lasso.ssr.items()
    ]
    yield TextTable(("Ratio", "Poolwise", "Debiased Lasso"), tuple(rows))
