"""Whether to pool, and what each source has to lend."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.advice import priors
from engine.advice.results.analysis import PLANNED_SIZE, Analysis, Estimate, Pool, Pooling, SourceAdvice
from engine.base.phrases import joined, listed, number
from engine.presentation.text import ranges
from engine.presentation.text.blocks import Paragraph, TextTable, Tile, sentences
from engine.presentation.text.choices import way_words
from engine.presentation.text.error_words import baseline, is_faint

_SHIFTS = ((priors.SMALL_SHIFT, "small"), (priors.LARGE_SHIFT, "moderate"), (math.inf, "large"))
_ENDLESS = 100.0
_ROOM_FOR_NAMES = 20


def pool_tile(analysis: Analysis) -> Tile:
    if not (pooling := analysis.pooling):
        return Tile("Pool?", "Nothing to pool", "", "Add another study's file to see whether it would help.")
    kept = [source for source in analysis.sources if source.keep]
    shift, in_use = _shift(kept or analysis.sources, noise=not kept), _in_use(analysis)
    # A clear verdict says what the model does, unless the user chose another.
    overruled = in_use * (analysis.recommendation.strategy is not analysis.recommendation.advised)
    if analysis.planned and len(analysis.sources) == 1:
        shift = shift.replace("The shift", "The assumed shift")
    if analysis.planned and (standards := analysis.standards):
        answer = f"Yes, with {_which(analysis, standards.sources)}"
        detail = [f"{standards.count:,} standards carry the calibration across to your instrument."]
    elif analysis.no_signal:
        answer, detail = "Too early to tell", ["No signal shows yet, with or without pooling.", in_use]
    elif pooling.verdict is Pool.YES:
        answer = f"Yes, with {_which(analysis, names := [source.study.name for source in kept])}"
        unnamed = (
            names[0] not in answer and len(names) < len(analysis.sources) and len(joined(names)) <= 2 * _ROOM_FOR_NAMES
        )
        own = f"{PLANNED_SIZE} samples of your own" if analysis.planned else "your data"
        likely = f"{ranges.chance(pooling.probability).capitalize()} likely to beat {own} alone."
        detail = [f"Keep {joined(names)}." * unnamed, likely, shift, overruled]
    elif pooling.verdict is Pool.NO:
        answer, detail = "No", ["Use your own data alone.", shift, overruled]
    elif pooling.verdict is Pool.LITTLE_DIFFERENCE:
        most = ranges.percent(max(-pooling.gain.low, pooling.gain.high, 0.01))
        answer, detail = "It makes little difference", [f"The error changes by {most} at most.", in_use, shift]
    else:
        answer, detail = (
            "Too early to tell",
            [_either_way(pooling), _meanwhile(analysis, pooling) or in_use, shift * (not pooling.settled_at)],
        )
    return Tile("Pool?", answer, "", sentences(*detail))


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
    if not pooling.settled_at:
        return ""
    settled = f"About {ranges.samples(pooling.settled_at)} in all may settle it."
    if advice.strategy is not advice.advised:
        return sentences(_in_use(analysis), settled)
    return sentences(f"For now, {'pool' if advice.sources else 'do not pool'}.", settled)


def _either_way(pooling: Pooling) -> str:
    raised, lowered = -pooling.gain.low, pooling.gain.high
    changes = [
        f"{verb} by up to {ranges.percent(share)}"
        for verb, share in (("fall", lowered), ("rise", raised))
        if share >= 0.005
    ]
    return f"Pooled, the error could {' or '.join(changes)}." if changes else ""


def _shift(sources: Sequence[SourceAdvice], *, noise: bool) -> str:
    if not (known := [source for source in sources if source.ssr.value <= _ENDLESS]):
        return ""
    ends = min(source.ssr.value for source in known), max(source.ssr.value for source in known)
    values = " to ".join(dict.fromkeys(map(ssr_text, ends)))
    sizes = " to ".join(dict.fromkeys(next(word for most, word in _SHIFTS if end < most) for end in ends))
    one = len(known) == 1
    if all(source.opposed for source in known):
        return f"{'Its' if one else 'Their'} effects are reversed (SSR {values})."
    if all(source.repeated >= priors.MOSTLY * source.study.used > 0 for source in known):
        return f"{'The source holds' if one else 'The sources hold'} your own samples again (SSR {values})."
    noisy = noise and all(source.noise_ratio > priors.NOISY for source in known)
    remark = f", {'but' if sizes == 'small' else 'and'} {'it is' if one else 'they are'} much noisier" * noisy
    return f"{'The shift is' if one else 'The shifts are'} {sizes} (SSR {values}){remark}."


def ssr_text(value: float) -> str:
    return number(round(value, 2), 2)


def ssr_range(ssr: Estimate) -> str:
    """Where the signal may be 0, the shift over it has no upper end."""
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
    """A model of unknown size may be worth more than the forecast reaches."""
    return replace(worth, high=math.inf) if worth.high >= analysis.forecast.sizes[-1] else worth


def lending(analysis: Analysis) -> str:
    pooling, kept = analysis.pooling, sum(source.keep for source in analysis.sources)
    if not pooling or not kept:
        return ""
    when = f"With {PLANNED_SIZE} samples of your own" if analysis.planned else "Today"
    subject = "the kept source is" if kept == 1 else "the kept sources together are"
    total = open_ended(analysis, pooling.worth)
    worth = f"{when} {subject} worth about {ranges.samples(total.value)} more sample{'s' * (total.value != 1)}"
    gain = f", and pooling lowers the error by {ranges.with_range(pooling.gain, ranges.fine_percent)}" * (
        pooling.gain.value >= 0.005
    )
    return f"{sentences(worth, ranges.span(total, ranges.samples))}{gain}."


def oddities(analysis: Analysis) -> str:
    """Why a near source may be worth nothing, and a far one kept."""
    again = [each.study.name for each in analysis.sources if each.repeated]
    far = [each for each in analysis.sources if each.keep and each.ssr.value > priors.FAR_SHIFT and each.likeness > 0]
    likeness = " to ".join(dict.fromkeys(f"{end(each.likeness for each in far):.1f}" for end in (min, max) if far))
    return sentences(
        f"Rows of {listed(again, 3)} that repeat your own samples bring no new outcomes." * bool(again),
        f"Despite the shift, the effects in {listed([each.study.name for each in far], 3)} correlate with yours, "
        f"at about {likeness}." * bool(far),
    )


def verdict(analysis: Analysis, source: SourceAdvice) -> str:
    if math.isnan(source.ssr.value):
        return "Not usable"
    if not source.keep:
        return "Not yet" if analysis.pooling and analysis.pooling.verdict is Pool.TOO_EARLY else "Drop"
    return "Keep, reversed" if source.opposed else "Keep"


def in_order(analysis: Analysis) -> list[SourceAdvice]:
    """The most useful first."""
    return sorted(
        analysis.sources,
        key=lambda each: (not each.keep, -each.worth.value, math.isnan(each.ssr.value), each.ssr.value),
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
    return TextTable(("Source", "Rows", "Shift (SSR)", "Worth, in samples", "Verdict"), tuple(rows))


def finding_a_source() -> Iterator[Paragraph]:
    yield Paragraph("There is no source yet", "subheading")
    for text in (
        "Another study helps if it has the same outcome, some of the same features, and similar effects.",
        "Add its table, a collaborator's summary, or a published model's table of coefficients.",
        "If your file already holds several sites, instruments or years, choose that column as the study column.",
    ):
        yield Paragraph(text, "bullet")
