"""Whether to pool, and what each source has to lend."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.advice import priors
from engine.advice.results.analysis import PLANNED_SIZE, Analysis, Pool, Pooling, SourceAdvice
from engine.advice.results.estimate import Estimate
from engine.advice.sample_size.goal import Plan
from engine.base.phrases import joined, listed, number, quoted
from engine.presentation.text import ranges
from engine.presentation.text.advice.choices import way_words
from engine.presentation.text.advice.error_words import baseline, is_faint
from engine.presentation.text.blocks import Paragraph, TextTable, Tile, Verdict, sentences
from engine.presentation.text.outcomes.comparison import comparison_of, possible_changes
from engine.presentation.text.outcomes.kinds import metric_of
from engine.presentation.text.outcomes.metrics import Metric

_SHIFTS = ((priors.SMALL_SHIFT, "little"), (priors.LARGE_SHIFT, "somewhat"), (math.inf, "a lot"))
_ENDLESS = 100.0
_ROOM_FOR_NAMES = 20


def pool_tile(analysis: Analysis, plan: Plan) -> Tile:
    """Returns the tile with the verdict. Its first sentence names the user's study."""
    study, advice = quoted(analysis.target.name), analysis.recommendation

    def tile(verdict: Verdict, answer: str, *detail: str) -> Tile:
        return Tile("Pool?", answer, "", sentences(*detail), verdict)

    if not (pooling := analysis.pooling):
        return tile("neither", "Nothing to pool", f"Add another study's file to see whether it would help {study}.")
    if analysis.planned and (standards := analysis.standards) and pooling.verdict is Pool.YES:
        detail = f"{standards.count:,} standards carry the calibration across to {study}."
        return tile("yes", f"Yes, with {_which(analysis, standards.sources)}", detail)
    if analysis.no_signal:
        return tile("unsure", "Too early to tell", f"No signal shows yet in {study}, pooled or not.", _in_use(analysis))
    # A clear verdict says what the model does, unless the user chose another.
    overruled = "" if advice.strategy is advice.advised else _in_use(analysis)
    if pooling.verdict is Pool.YES:
        names = [source.study.name for source in analysis.sources if source.keep]
        likely = "very likely" if pooling.probability >= priors.STRONG else "probably"
        detail = f"It {likely} helps {study}."
        return tile("yes", f"Yes, with {_which(analysis, names)}", detail, overruled or _shift(analysis))
    if pooling.verdict is Pool.NO:
        return tile(
            "no", "No, use your data alone", f"Pooling is unlikely to help {study}.", overruled or _shift(analysis)
        )
    if pooling.verdict is Pool.LITTLE_DIFFERENCE:
        detail = f"For {study}, {_largest_change(metric_of(analysis, plan))}."
        return tile("neither", "It makes little difference", detail, _in_use(analysis))
    harm = "or harm it" if pooling.gain.low <= -0.005 else "or do nothing"
    return tile("unsure", "Too early to tell", f"Pooling could help {study}, {harm}.", _meanwhile(analysis, pooling))


def _largest_change(metric: Metric) -> str:
    most = metric.as_written(max(map(abs, possible_changes(metric))))
    # Where the model does not pool, the plot shows plain pooling, which can do worse than this.
    pooling = "it" if metric.analysis.recommendation.sources else "the best way to pool"
    if not most:
        return f"{pooling} leaves {metric.noun} as it is"
    return f"{pooling} changes {metric.noun} by {metric.write(most)} at most"


def _which(analysis: Analysis, names: Sequence[str]) -> str:
    count = len(analysis.sources)
    if len(names) <= 2 and sum(map(len, names)) <= _ROOM_FOR_NAMES:
        return joined(names)
    if len(names) == count:
        return {1: "the source", 2: "both sources"}.get(count, f"all {count} sources")
    return f"{len(names)} of {count} sources"


def _in_use(analysis: Analysis) -> str:
    advice = analysis.recommendation
    model = "Your chosen model" if advice.strategy is not advice.advised else "The model in use"
    if analysis.planned:
        return f"The forecast {'pools' if advice.sources else 'does not pool'}."
    if advice.sources:
        return f"{model} borrows from {_which(analysis, advice.sources)}."
    if analysis.no_signal and advice.strategy is advice.advised:
        return f"{model} {'takes' if analysis.shaping.covariates else 'predicts'} {baseline(analysis)}."
    return f"{model} does not pool."


def _meanwhile(analysis: Analysis, pooling: Pooling) -> str:
    advice = analysis.recommendation
    if not pooling.settled_at or advice.strategy is not advice.advised:
        return _in_use(analysis)
    return f"{'Pool' if advice.sources else 'Do not pool'} for now, and look again as your study grows."


def settling(analysis: Analysis) -> str:
    size = analysis.pooling and analysis.pooling.settled_at
    return f"About {ranges.samples(size)} samples in all may settle whether to pool." if size else ""


def _shift(analysis: Analysis) -> str:
    """Returns how far the furthest of the kept sources is or, if none is kept, the nearest of all."""
    kept = [source for source in analysis.sources if source.keep]
    if not (known := [source for source in kept or analysis.sources if source.ssr.value <= _ENDLESS]):
        return ""
    shifts, one = [source.ssr.value for source in known], len(known) == 1
    shift = max(shifts) if kept else min(shifts)
    ssr = f"SSR {ssr_text(shift)}"
    if not one and ssr_text(shift) != "0":
        ssr = "\N{NO-BREAK SPACE}".join(["SSR", "≤" if kept else "≥", ssr_text(shift)])
    if all(source.opposed for source in known):
        return f"{'Its' if one else 'Their'} effects are reversed ({ssr})."
    if all(source.repeated >= priors.MOSTLY * source.study.used > 0 for source in known):
        return f"{'The source holds' if one else 'The sources hold'} your own samples again ({ssr})."
    if not kept and shift < priors.LARGE_SHIFT and all(source.noise_ratio > priors.NOISY for source in known):
        return f"{'The source is' if one else 'The sources are'} alike ({ssr}), but much noisier."
    differ = "are assumed to differ" if analysis.planned and len(analysis.sources) == 1 else "differ"
    return f"The studies {differ} {next(word for most, word in _SHIFTS if shift < most)} ({ssr})."


def ssr_text(value: float) -> str:
    return number(round(value, 2), 2)


def ssr_range(ssr: Estimate) -> str:
    """Writes a shift with its range. Where the signal may be 0, the shift over it has no upper end."""
    if not ssr.high > _ENDLESS:
        return ranges.with_range(ssr, ssr_text)
    return f"over {ssr_text(ssr.low)}" if ssr.low else "not known"


def signal(analysis: Analysis) -> str:
    shaping, snr = analysis.shaping, analysis.snr
    if analysis.no_signal or is_faint(analysis):
        return "These data cannot tell the signal-to-noise ratio (SNR) from 0, so they say little about any shift."
    whose = "In the sources, the" if analysis.planned else "Your study's"
    text = f"{whose} signal-to-noise ratio (SNR) is {ranges.with_range(snr)}."
    lead = shaping.ways[0]
    if lead.preparation == "none" and len(shaping.ways) == 1 and not (lead.log_outcome or lead.unshared):
        return text
    ratios = "SNR and SSR are" if analysis.sources else "It is"
    return f"{text} {ratios} for one preparation: {way_words(lead)}."


def open_ended(analysis: Analysis, worth: Estimate) -> Estimate:
    """Returns the worth, with no upper end if it reaches the end of the forecast."""
    return replace(worth, high=math.inf) if worth.high >= analysis.forecast.sizes[-1] else worth


def lending(analysis: Analysis, metric: Metric) -> str:
    """Returns the gain from pooling, and what the kept sources are worth."""
    if not (comparison := comparison_of(metric)):
        return ""
    when = f"With {PLANNED_SIZE} samples of your own," if analysis.planned else "Today,"
    how = "pooling" if comparison.pools else "pooling every study"
    alone, pooled = (metric.write(value(comparison.size)) for value in (comparison.alone, comparison.pooled))
    change = f"leaves {metric.noun} at {alone}" if alone == pooled else f"takes {metric.noun} from {alone} to {pooled}"
    if not (analysis.pooling and (estimate := comparison.change_range)):
        return f"{when} {how} {change}."
    worth = open_ended(analysis, analysis.pooling.worth)
    return (
        f"{when} {how} {change}, a change of {metric.with_range(estimate)}. The chance that it helps is "
        f"{ranges.chance(analysis.pooling.probability)}, and it is worth about "
        f"{ranges.with_range(worth, ranges.samples)} more {'sample' if worth.value == 1 else 'samples'} of your own."
    )


def oddities(analysis: Analysis) -> Iterator[str]:
    """Yields why a near source may be worth nothing, and a far one kept."""
    if again := [source.study.name for source in analysis.sources if source.repeated]:
        yield f"Rows of {listed(again, 3)} that repeat your own samples bring no new outcomes."
    kept = [source for source in analysis.sources if source.keep]
    shifted = (source for source in kept if source.ssr.value > priors.FAR_SHIFT)
    if far := {source.study.name: source.likeness for source in shifted if source.likeness > 0}:
        likeness = " to ".join(dict.fromkeys(f"{end(far.values()):.1f}" for end in (min, max)))
        yield f"Despite the shift, the effects in {listed(list(far), 3)} correlate with yours, at about {likeness}."


def verdict(analysis: Analysis, source: SourceAdvice) -> str:
    if math.isnan(source.ssr.value):
        return "Not usable"
    if not source.keep:
        return "Not yet" if analysis.pooling and analysis.pooling.verdict is Pool.TOO_EARLY else "Drop"
    return "Keep, reversed" if source.opposed else "Keep"


def in_order(analysis: Analysis) -> list[SourceAdvice]:
    """Returns the sources, with the most useful first."""
    return sorted(
        analysis.sources,
        key=lambda source: (not source.keep, -source.worth.value, math.isnan(source.ssr.value), source.ssr.value),
    )


def source_table(analysis: Analysis) -> TextTable:
    rows = (
        (
            source.study.name,
            "a model" if source.is_model else f"{source.study.used:,}",
            ssr_range(source.ssr),
            ranges.with_range(open_ended(analysis, source.worth), ranges.samples),
            verdict(analysis, source),
        )
        for source in in_order(analysis)
    )
    return TextTable(("Source", "Samples", "Shift (SSR)", "Worth, in samples", "Verdict"), tuple(rows))


def finding_a_source() -> Iterator[Paragraph]:
    yield Paragraph("There is no source yet", "subheading")
    for text in (
        "Another study helps if it has the same outcome, some of the same features, and similar effects.",
        "Add its table, a collaborator's summary, or a published model's table of coefficients.",
        "If your file already holds several sites, instruments or years, choose that column as the study column.",
    ):
        yield Paragraph(text, "bullet")
