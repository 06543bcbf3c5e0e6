"""How many samples to collect, and what they should buy."""

import math
from collections.abc import Iterator

from engine.advice import priors
from engine.advice.results.analysis import Analysis, Estimate
from engine.advice.sample_size.goal import NextStep, Plan, falls
from engine.base.phrases import counted, number
from engine.presentation.text import ranges
from engine.presentation.text.blocks import Paragraph, TextTable, Tile, sentences
from engine.presentation.text.error_words import Reading, baseline, is_faint, reading_alone, today


def samples_tile(analysis: Analysis, plan: Plan) -> Tile:
    if analysis.no_signal:
        detail = "A weak signal may show with many more samples, a related source or a less noisy outcome."
        return Tile("Samples", "No size can be advised yet", "", detail)
    return _for_goal(analysis, plan) if plan.goal else _worthwhile(analysis, plan)


def _in_groups(analysis: Analysis, size: float) -> str:
    target = analysis.target
    return counted(round(size * target.groups / target.used), "group") if target.groups else ""


def _in_all(analysis: Analysis, size: float) -> str:
    groups = _in_groups(analysis, size)
    events = f", with about {events_among(analysis, size)} events" if analysis.measure.classes else ""
    return f"{size:,.0f} in all" + f", in {groups}" * bool(groups) + events


def events_among(analysis: Analysis, size: float) -> str:
    assert analysis.measure.classes
    return f"{size * analysis.measure.classes.share:,.0f}"


def known(analysis: Analysis) -> str:
    return f"the AUC to ±{priors.KNOWN_AUC}" if analysis.measure.classes else f"the RMSE to ±{priors.KNOWN_RMSE:.0%}"


def _to_confirm(analysis: Analysis, plan: Plan) -> int:
    """The further samples that it takes to know the error."""
    return max((plan.to_confirm or 0) - analysis.target.used, 0)


def _fall(gain: Estimate) -> str:
    return "under 0.1%" if gain.high < 0.001 else ranges.with_range(gain, ranges.fine_percent)


def _price(plan: Plan) -> str:
    return f"{number(plan.budget.price)} sample{'s' * (plan.budget.price != 1)}"


def _worthwhile(analysis: Analysis, plan: Plan) -> Tile:
    step, have = plan.advised, analysis.target.used
    assert step
    span = ranges.span(ranges.mapped(plan.worthwhile, lambda size: size - have), ranges.whole)
    if analysis.planned:
        detail = "Measure them in stages, and add the first outcomes here for a firmer plan."
        return Tile("Samples", f"Collect about {step.size:,}", span, detail)
    if plan.confirms and (auc := analysis.recommendation.auc):
        could = f"could be {ranges.auc(auc.low)} or {ranges.auc(auc.high)}"
        detail = f"They would show {known(analysis)}; today it {could}. They add little to the model itself."
        return Tile("Samples", f"Collect about {step.added:,} more to confirm", "", detail)
    if step.added:
        detail = f"That makes {_in_all(analysis, step.size)}, and should {_buys(analysis, plan.steps[0], step)}."
        return Tile("Samples", f"Collect about {step.added:,} more", span, detail)
    (doubled,) = falls(analysis, [2 * have])
    detail = f"Twice your {have:,} should lower the error by {_fall(doubled)}."
    if doubled.value < priors.BARELY and doubled.high >= 2 * priors.BARELY:
        return Tile("Samples", "More samples may barely help", "", f"{detail} If you add some, look again soon.")
    if doubled.value < priors.BARELY:
        useful = analysis.measure.r2(analysis.recommendation.rmse.value) >= priors.USEFUL and not is_faint(analysis)
        instead = "Use the model as it is." if useful else "Try other features or sources."
        return Tile("Samples", "More samples will barely help", "", sentences(detail, instead))
    return Tile("Samples", "More are not worth the price", "", f"{detail} Each point costs over {_price(plan)}.")


def _buys(analysis: Analysis, now: NextStep, step: NextStep) -> str:
    """In the measure that shows it best."""
    if is_faint(analysis):
        return "help to show whether there is a signal"
    if (auc := analysis.recommendation.auc) and step.auc and step.auc.value >= auc.value + 0.01:
        return f"raise the AUC to {ranges.auc(step.auc.value)}"
    if step.r and now.r and step.r.value - now.r.value > max(step.gain.value, 0.01):
        rise = f"raise r from {now.r.value:.2f} to {step.r.value:.2f}"
        return f"lower the error by {ranges.fine_percent(step.gain.value)} and {rise}"
    return f"lower the error by {_fall(step.gain)}"


def _for_goal(analysis: Analysis, plan: Plan) -> Tile:
    step, have, needed = plan.advised, analysis.target.used, plan.needed.value
    if step and not step.added:
        detail = f"The chance that your {have:,} already give {plan.goal} is {ranges.chance(step.chance or 0)}."
        return Tile("Samples", "You have enough", "", detail)
    even = f"An even chance takes {needed:,.0f}." if needed > have else "Today's chance is already even or better."
    if step:
        answer = f"Collect {step.added:,}{' more' * bool(have)}"
        detail = f"With {_in_all(analysis, step.size)}, the chance of {plan.goal} is {ranges.chance(step.chance or 0)}."
        return Tile("Samples", answer, "", sentences(detail, even * (needed < step.size)))
    most = f"At any practical size, the chance of {plan.goal} is {ranges.chance(plan.chance)}"
    most += "." if plan.chance < 0.01 else " at most."
    if plan.reachable:
        return Tile("Samples", "No size makes the goal safe", "", sentences(most, even))
    if plan.chance >= priors.OUT_OF_REACH:
        return Tile("Samples", "The goal is probably out of reach", "", most)
    return Tile("Samples", "The goal is out of reach", "", f"{most} It takes better features, or less noise.")


def outlook(analysis: Analysis, plan: Plan) -> Iterator[Paragraph]:
    if analysis.no_signal:
        yield Paragraph("What would let a signal show", "subheading")
        for text in (
            f"So far no model clearly beats {baseline(analysis)}. That does not prove that there is no signal.",
            "Check that the outcome is the right column, and that its rows match those of the features.",
            "Add a related study. It lends its own signal, and costs no samples.",
            "Keep only the features that you had reason to expect before you saw these data.",
            "Measure the outcome more precisely, or over a wider range.",
            "If you collect more, do so in stages, and look again after each.",
        ):
            yield Paragraph(text, "bullet" if not text.startswith("So far") else "body")
        return
    step = "1% less error" if analysis.measure.classes else "1% less error, or 0.01 more r,"
    beyond = f"Past {plan.worthwhile.value:,.0f} samples, {step} costs over {number(plan.budget.price)} more."
    yield Paragraph(
        sentences(
            beyond * (not plan.goal),
            _without_sources(analysis, plan),
            _limit(analysis, plan),
            f"Knowing {known(analysis)} needs about {plan.to_confirm or 0:,} in all."
            * bool(_to_confirm(analysis, plan)),
            f"The rules of Riley and others ask for {plan.riley_minimum or 0:,} for a regression on your study alone."
            * bool(plan.riley_minimum and not is_faint(analysis)),
        )
    )


def _without_sources(analysis: Analysis, plan: Plan) -> str:
    lent, have = len(analysis.recommendation.sources), analysis.target.used
    pooled, alone = plan.needed.value, plan.needed_without_sources.value
    if not lent or not math.isfinite(pooled) or alone <= have:
        return ""
    without = f"Without the source{'s' * (lent > 1)}"
    if not math.isfinite(alone):
        return f"{without}, no practical size gives {'an even chance' if plan.goal else 'the same error'}."
    size = "as many" if abs(math.log(alone / pooled)) < 0.1 else ranges.samples(alone)
    return f"{without}, {'an even chance' if plan.goal else 'the same error'} takes about {size}."


def _limit(analysis: Analysis, plan: Plan) -> str:
    if is_faint(analysis):
        return "Until the signal is clear, this forecast is a rough guide."
    measure = analysis.measure
    reading = Reading.of(plan.best_rmse, plan.best_auc)
    r2 = measure.r2(plan.best_rmse.value)
    as_r2 = f", or R² {ranges.r2(r2)}" * (r2 >= 0.005 and not measure.classes)
    return f"The best possible is {reading}{as_r2}."


def _column_writer(errors: list[float]) -> ranges.Writer:
    """With two digits, if those tell the rows apart."""
    short = ranges.to_digits_of(min(errors), 2)
    return short if len(set(map(short, errors))) == len(errors) else ranges.to_digits_of(min(errors), 3)


def step_table(analysis: Analysis, plan: Plan) -> TextTable:
    have, affordable = analysis.target.used, plan.budget.affordable
    advised = plan.advised.size if plan.advised else None
    readings = [today(analysis) if not step.added else Reading.of(step.rmse, step.auc) for step in plan.steps]
    write = ranges.auc if analysis.measure.classes else _column_writer([step.rmse.value for step in plan.steps])
    lends = analysis.planned and bool(analysis.recommendation.sources)
    alone = [reading_alone(analysis, step.size) for step in plan.steps if lends]

    def label(step: NextStep) -> str:
        if not step.added:
            return "Today"
        remark = {plan.to_confirm: "to confirm", have + (affordable or 0): "affordable", advised: "advised"}.get(
            step.size, ""
        )
        return sentences(f"{'+' * bool(have)}{step.added:,}", remark)

    columns = {
        "Add" if have else "Collect": [label(step) for step in plan.steps],
        "In all": [f"{step.size:,}" for step in plan.steps] * bool(have),
        "Groups": [_in_groups(analysis, step.size).split()[0] for step in plan.steps if analysis.target.groups],
        "Events": [events_among(analysis, step.size) for step in plan.steps if analysis.measure.classes],
        readings[0].name: [ranges.with_range(reading.estimate, write) for reading in readings],
        "r": [ranges.r2(step.r.value) for step in plan.steps if step.r],
        "Without sources": [write(reading.estimate.value) for reading in alone],
        "Fall in error": [_fall(step.gain) * bool(step.added) for step in plan.steps] * bool(have),
        "Chance": [ranges.chance(step.chance) for step in plan.steps if step.chance is not None],
    }
    marked = next((row for row, step in enumerate(plan.steps) if step.size == advised), None)
    return TextTable.of_columns(columns, marked)
