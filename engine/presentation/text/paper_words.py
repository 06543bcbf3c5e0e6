"""The answers of Song, Bhattacharya and Sur, as they publish them."""

from collections.abc import Iterator

from engine.advice.results.analysis import Analysis, InterpolatorAdvice
from engine.base.phrases import number
from engine.presentation.text import model_words, ranges
from engine.presentation.text.blocks import Paragraph, TextTable, sentences
from engine.presentation.text.error_words import is_faint
from engine.presentation.text.source_words import ssr_range


def interpolator(advice: InterpolatorAdvice) -> Iterator[Paragraph]:
    yield Paragraph("The min-norm interpolator", "subheading")
    yield Paragraph(
        "Song, Bhattacharya and Sur study a fit with no penalty. We do not recommend it, and its answers often differ "
        "from ours.",
        "muted",
    )
    if advice.pool is not None:
        yield Paragraph(f"For the interpolator, the rule says: {'pool' if advice.pool else 'do not pool'}.", "bullet")
    if advice.best_target_size is not None:
        yield Paragraph(
            f"Its best target size is {advice.best_target_size:,.0f}, beyond which its error rises. "
            "That is no reason to stop collecting: with a tuned penalty, more samples help.",
            "bullet",
        )
    yield from (Paragraph(reason, "bullet") for reason in advice.reasons)


def interpolator_errors(analysis: Analysis) -> TextTable:
    """Beside the model in use."""
    shown = (analysis.recommendation.strategy, *model_words.INTERPOLATORS)
    return model_words.strategy_table(analysis, {s: analysis.strategies[s] for s in shown if s in analysis.strategies})


def debiased_lasso(analysis: Analysis) -> Iterator[Paragraph | TextTable]:
    if not (lasso := analysis.debiased_lasso):
        return
    yield Paragraph("The debiased Lasso", "subheading")
    yield Paragraph(sentences("This is their estimator of SNR and SSR.", *lasso.warnings))
    if not lasso.snr >= 0:
        return
    ours = {source.study.name: ssr_range(source.ssr) for source in analysis.sources}
    unclear = analysis.no_signal or is_faint(analysis)
    rows = [("SNR", "no clear signal" if unclear else ranges.with_range(analysis.snr), number(lasso.snr, 2))]
    rows += [
        (f"SSR of {name}", ours.get(name, ""), number(value, 2) if value >= 0 else "none")
        for name, value in lasso.ssr.items()
    ]
    yield TextTable(("Ratio", "Poolwise", "Debiased Lasso"), tuple(rows))
