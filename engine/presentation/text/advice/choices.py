"""What shaped the answer, each with the ways to change it."""

from collections.abc import Iterator
from dataclasses import replace

from engine.advice.results.analysis import Analysis, Shaping, Way
from engine.advice.results.options import AUTO, LEVELS, Options
from engine.advice.results.preparation import RECIPES, FeatureKind
from engine.base.decisions import DecisionKind
from engine.base.phrases import counted, joined, listed, number, quoted
from engine.data.cells.spelling import spell_number
from engine.data.columns.outcomes import against_the_rest
from engine.presentation.text.model import model_words
from engine.presentation.text.picks import MOST_PICKS, Choice, Pick, RoleChange, TypedNumber
from engine.presentation.text.ranges import note, percent, with_range

CAUTION = "confounded"
"""The key of a choice that warns of a batch."""
ASSUMED_SHIFTS = {
    0.02: "The same instrument and the same material",
    0.1: "The same material, on an instrument of the same model",
    0.25: "Another make of instrument, or another season or site",
    0.5: "Another variety, breed or population",
    1.0: "Only loosely related",
}


def choices(analysis: Analysis) -> list[Choice]:
    return [*_fitting(analysis), *data_choices(analysis), *_model(analysis)]


def option_choices(analysis: Analysis) -> list[Choice]:
    """Returns the choices on how the data are modelled, and on how the answer is given."""
    shaping = analysis.shaping
    return [*_model(analysis), *_fitting(analysis), *_risk(shaping), level_choice(shaping.options)]


def data_choices(analysis: Analysis) -> list[Choice]:
    """Returns what the user has chosen about rows and columns, with any caution about a batch."""
    options = analysis.shaping.options
    return [*_design(analysis), *_exemptions(options), *_left_out(options)]


def level_choice(options: Options) -> Choice:
    picks = (Pick(f"{level}% intervals", replace(options, level=level), level == options.level) for level in LEVELS)
    return Choice("level", note(options.level).rstrip("."), note(options.level), tuple(picks))


def _fitting(analysis: Analysis) -> list[Choice]:
    return [_preparation(analysis.shaping), *_outcome(analysis), *_curvature(analysis), *_standards(analysis)]


def _model(analysis: Analysis) -> list[Choice]:
    return list(_assumed_shift(analysis)) if analysis.planned else [_strategy(analysis)]


def way_words(way: Way) -> str:
    words = RECIPES[way.preparation].words
    if way.unshared:
        words += f", without {counted(way.unshared, 'wavelength')} that a source lacks"
    if way.log_outcome:
        words += ", with the outcome logged"
    return words


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _preparation(shaping: Shaping) -> Choice:
    options, weights = shaping.options, dict.fromkeys((way.preparation for way in shaping.ways), 0.0)
    for way in shaping.ways:
        weights[way.preparation] += way.weight
    words, plain = [RECIPES[name].words for name in weights], shaping.kind is FeatureKind.MEASUREMENTS
    label = f"{'Features' if plain else f'Read as {shaping.kind}'}: {words[0]}"
    how = f"prepared this way: {words[0]}"
    if len(words) > 1:
        label += f", and {counted(len(words) - 1, 'other way')}"
        shares = (f"{name} ({percent(weight)})" for name, weight in zip(words, weights.values(), strict=True))
        how = f"prepared in {len(words)} ways, whose fits were averaged: {joined(list(shares))}"
    read = "" if plain else f"read as {shaping.kind}, and "
    sentence = f"The features were {read}{how}."
    if options.prepare != AUTO:
        sentence += " You chose that."
    sentence += _shared(shaping)
    picks = [Pick("Let the data choose", replace(options, prepare=AUTO), options.prepare == AUTO)]
    for name, recipe in sorted(RECIPES.items(), key=lambda item: item[0] not in shaping.offered):
        under = "" if name in shaping.offered else "Ways that suit other data"
        picks.append(Pick(_capital(recipe.words), replace(options, prepare=name), options.prepare == name, under))
    return Choice("prepare", label, sentence, tuple(picks))


def _shared(shaping: Shaping) -> str:
    if not (ways := [way for way in shaping.ways if way.unshared]):
        return ""
    whole = len(ways) == len(shaping.ways)
    part = "The model" if whole else f"Part of the model ({percent(sum(way.weight for way in ways))})"
    counts = {way.unshared for way in ways}
    most = f"up to {max(counts):,}" if len(counts) > 1 else f"{max(counts):,}"
    return (
        f" {part} does without {most} of your wavelengths: a source lacks them, and lends more to a fit on the range "
        "that you share."
    )


def _outcome(analysis: Analysis) -> Iterator[Choice]:
    shaping, options, name = analysis.shaping, analysis.shaping.options, quoted(analysis.outcome_name)
    if classes := analysis.measure.classes:
        both = (classes.other, classes.event)
        offered = both[1:] if both == against_the_rest(classes.event) else both[::-1]
        events = (Pick(name, RoleChange("positive", name), name == classes.event) for name in offered)
        count = "" if analysis.planned else f", which {classes.events:,} of your {analysis.target.used:,} rows have"
        sentence = f"The model gives the probability that {name} is {quoted(classes.event)}{count}."
        yield Choice("event", f"Event: {classes.event}", sentence, tuple(events))
    elif survival := shaping.survival:
        horizon = number(survival.horizon, 6)
        times = [
            Pick(f"Up to {number(time, 6)}", RoleChange("horizon", spell_number(time)), time == survival.horizon)
            for time in sorted({*survival.horizons, survival.horizon})
        ]
        sentence = (
            f"{name} is a time to an event, which happened where {quoted(survival.status)} is "
            f"{quoted(survival.event)}. The model predicts the mean time without it, up to a horizon of {horizon}."
        )
        plain = Pick("Take the time as a plain number", RoleChange("status", ""))
        yield Choice("horizon", f"Time to an event, up to {horizon}", sentence, (*times, plain))
    elif shaping.may_log or options.outcome_scale != AUTO:
        logged = {way.log_outcome for way in shaping.ways}
        label, how = "Outcome as measured", "as measured"
        if True in logged:
            label, how = "Outcome logged", "on the log scale"
            if False in logged:
                label, how = "Outcome partly logged", "both as measured and on the log scale"
            how += ". Errors and predictions are in its own units"
        scales = {AUTO: "Let the data choose", "plain": "As measured", "log": "On the log scale"}
        picks = (
            Pick(text, replace(options, outcome_scale=scale), options.outcome_scale == scale)
            for scale, text in scales.items()
        )
        yield Choice("outcome_scale", label, f"The outcome {name} was fitted {how}.", tuple(picks))


def _risk(shaping: Shaping) -> Iterator[Choice]:
    if not (survival := shaping.survival):
        return
    options, chosen = shaping.options, shaping.options.risk_at
    times = sorted({*survival.horizons, survival.horizon, chosen or survival.horizon})
    typed = TypedNumber("Predict the risk of the event by the time", lambda time: replace(options, risk_at=time))
    picks = (
        Pick("The mean time without the event", replace(options, risk_at=None), chosen is None),
        *(Pick(f"The risk by {number(time, 6)}", replace(options, risk_at=time), time == chosen) for time in times),
        Pick("The risk by another time…", typed),
    )
    what = f"the risk by {number(chosen, 6)}" if chosen else "the mean time"
    yield Choice("risk_at", f"Predictions give {what}", f"For each new sample, the model gives {what}.", picks)


def _curvature(analysis: Analysis) -> Iterator[Choice]:
    options, curvature = analysis.shaping.options, analysis.curvature
    picks = (
        Pick("Let the data choose", replace(options, linear=False), not options.linear),
        Pick("Straight lines only, for an equation", replace(options, linear=True), options.linear),
    )
    if options.linear:
        yield Choice(
            "linear", "Straight lines only", "You chose a model that is linear in the prepared features.", picks
        )
    elif curvature:
        part, gain = f"Part of the model ({percent(curvature.weight)}) is curved", curvature.gain
        label, sentence = "Partly curved", f"{part}, which makes no clear difference to its error so far."
        if gain.low > 0:
            label = f"Curved: {percent(gain.value)} less error"
            sentence = f"{part}, which lowers its error by {with_range(gain, percent)} against straight lines."
        if curvature.matters:
            sentence += " SNR, SSR and the leading features are those of the straight lines."
        yield Choice("linear", label, sentence, picks)


def _standards(analysis: Analysis) -> Iterator[Choice]:
    options, standards = analysis.shaping.options, analysis.standards
    picks = (
        Pick("Use the standards", replace(options, no_standards=False), not options.no_standards),
        Pick("Do without them", replace(options, no_standards=True), options.no_standards),
    )
    if options.no_standards:
        yield Choice("no_standards", "No standards", "You chose to do without standards.", picks)
    elif standards:
        error = f"The error is measured on your {standards.assays:,} assays alone."
        if analysis.planned:
            error = "The error is inferred from the source's and from the standards, and no assay of yours tests it."
        sentence = (
            f"{standards.count:,} standards were also scanned in {listed(standards.sources)}, and took their outcomes "
            f"from there. They train the model, but do not count as measured samples. {error}"
        )
        yield Choice("no_standards", f"{standards.count:,} standards", sentence, picks)


def _design(analysis: Analysis) -> Iterator[Choice]:
    """Yields the choices of group and covariates. One that was guessed is shown as a decision instead."""
    shaping, roles = analysis.shaping, (DecisionKind.GROUP, DecisionKind.COVARIATE)
    guessed = {name for decision in analysis.decisions if decision.kind in roles for name in decision.columns}
    if (group := shaping.group) and group not in guessed:
        yield Choice(
            "group",
            f"Each {quoted(group)} held out together",
            f"Rows with the same {quoted(group)} were held out together, so the error is that for a new group.",
            (Pick("Hold rows out one by one", RoleChange("group", "")),),
        )
    for name in shaping.confounded:
        yield Choice(
            CAUTION,
            f"Caution: {quoted(name)} coincides with the outcome",
            f"{quoted(name)} coincides with the outcome, so the model may have learnt a batch effect and nothing else.",
            (Pick(f"Adjust for {quoted(name)}", RoleChange("covariates", name)),),
            name,
        )
    if names := [name for name in shaping.covariates if name not in guessed]:
        yield Choice(
            "covariates",
            f"Adjusted for {listed(names, 2)}",
            f"The model is adjusted for {listed(names, 8)}, with no penalty.",
            tuple(Pick(f"Stop adjusting for {quoted(name)}", RoleChange("covariates", name)) for name in names),
        )


def _exemptions(options: Options) -> Iterator[Choice]:
    if options.keep_units:
        pick = Pick("Convert what is in other units", replace(options, keep_units=False))
        yield Choice("keep_units", "Units not converted", "You chose to leave each source in its own units.", (pick,))
    if options.keep_repeats:
        pick = Pick("Merge copies and repeat measurements", replace(options, keep_repeats=False))
        yield Choice("keep_repeats", "Repeats kept", "You chose to keep copies and repeat measurements.", (pick,))
    if names := [name for _, name in options.kept]:
        sentence = f"You chose to keep {listed(names, 8)}, even with a value that looks like a slip."
        yield Choice(
            "kept",
            f"{counted(len(names), 'sample')} kept",
            sentence,
            (Pick("Judge like the others", replace(options, kept=())),),
        )


def _left_out(options: Options) -> Iterator[Choice]:
    if not (gone := options.left_out):
        return
    picks = [
        Pick(f"Put back {quoted(name)} of {quoted(study)}", replace(options, left_out=gone[:at] + gone[at + 1 :]))
        for at, (study, name) in enumerate(gone[:MOST_PICKS])
    ]
    if len(gone) > 1:
        picks.append(Pick("Put them all back", replace(options, left_out=())))
    count = counted(len(gone), "sample")
    sentence = f"You left out {count}: {listed([name for _, name in gone], 8)}."
    yield Choice("left_out", f"{count} left out", sentence, tuple(picks))


def _shift_picks(options: Options) -> tuple[Pick, ...]:
    return tuple(
        Pick(f"{words} (SSR {ssr:g})", replace(options, assumed_ssr=ssr), ssr == options.assumed_ssr)
        for ssr, words in ASSUMED_SHIFTS.items()
    )


def _assumed_shift(analysis: Analysis) -> Iterator[Choice]:
    options = analysis.shaping.options
    if len(analysis.sources) == 1 and options.assumed_ssr is not None:
        ssr = number(options.assumed_ssr)
        sentence = f"Your new study is assumed to differ from the source by an SSR of {ssr}."
        yield Choice("assumed_ssr", f"Assumed shift: SSR {ssr}", sentence, _shift_picks(options))


def _strategy(analysis: Analysis) -> Choice:
    advice, options = analysis.recommendation, analysis.shaping.options
    picks = (
        Pick(
            model_words.label(analysis, strategy) + (" (recommended)" if strategy is advice.advised else ""),
            replace(options, strategy=None if strategy is advice.advised else strategy),
            strategy is advice.strategy,
        )
        for strategy in analysis.strategies
    )
    label, chosen = model_words.label(analysis, advice.strategy), advice.strategy is not advice.advised
    sentence = f"The model in use is {quoted(label)}, {'by your choice' if chosen else 'as recommended'}."
    return Choice("strategy", f"{'Your model' if chosen else 'Model'}: {label}", sentence, tuple(picks))
