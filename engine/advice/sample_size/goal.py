"""The sample size that is worth its price, or that reaches a goal. It only reads the forecast, and so is immediate."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles, quantiles_of
from engine.advice.results.analysis import Analysis, Forecast
from engine.advice.results.estimate import Estimate, middle_and_ends
from engine.advice.results.measure import Goal
from engine.advice.results.options import LEVEL
from engine.advice.sample_size.other_sizes import riley_minimum, to_confirm
from engine.base.arrays import Floats
from engine.base.distributions import normal_quantile
from engine.base.errors import InputError

_HIGHEST_PRICE, _MOST_AFFORDED = 1e6, 1e7
_DISTINCT_SIZES = 0.15
"""In the log. A nearer row would only repeat another in the table of steps."""


@dataclass(frozen=True)
class Budget:
    price: float = priors.SAMPLES_PER_PERCENT
    """How many samples a point is worth: 1% less error, or 0.01 more correlation."""
    affordable: int | None = None
    """How many more samples the user could collect. With no goal, that is the size of the plan."""
    measure: str = ""
    """The key of the measure in which the answer is given, if the user has chosen one. It changes no size."""
    goal_for: str = ""
    """Among several outcomes, the one in whose units a goal in RMSE is. Unless it is named, that is the first."""

    def __post_init__(self) -> None:
        if not 0 < self.price <= _HIGHEST_PRICE:
            raise InputError(
                f"The samples that 1% less error is worth must lie above 0, up to a million; not {self.price:g}."
            )
        if self.affordable is not None and not 0 < self.affordable <= _MOST_AFFORDED:
            raise InputError("The number of further samples must lie from 1 to ten million.")


@dataclass(frozen=True)
class NextStep:
    size: int
    added: int
    rmse: Estimate
    gain: Estimate
    """The share by which the error falls from today's."""
    chance: float | None
    """Of the goal, if there is one."""
    auc: Estimate | None = None
    """Or, for a time to an event, Harrell's C."""
    r: Estimate | None = None
    """For a number, the correlation of predicted and observed."""


@dataclass(frozen=True, eq=False)
class Plan:
    """Sizes count all of the target's rows, today's included."""

    goal: Goal | None
    budget: Budget
    worthwhile: Estimate
    """The size beyond which a point costs more samples than it is worth."""
    needed: Estimate
    """For the goal, and infinite where no practical size reaches it. With no goal, the worthwhile size."""
    needed_without_sources: Estimate
    assured: int | None
    """The size with an 80% chance of the goal."""
    goal_rmse: float
    """With no goal, what the worthwhile size should reach."""
    chances: Floats
    """Of reaching that, at each size of the forecast."""
    best_rmse: Estimate
    """What unlimited samples would give."""
    advised: NextStep | None
    """The size for the goal, or else the affordable one, or else the worthwhile one or that which confirms an AUC."""
    steps: tuple[NextStep, ...]
    """From today's size up, with the advised, confirming and affordable ones among them."""
    best_auc: Estimate | None = None
    to_confirm: int | None = None
    """The size that it takes to know the error."""
    riley_minimum: int | None = None
    chosen: tuple[str, ...] = ()
    """The samples to measure next: as many as the user can afford, or else as are advised."""
    share: int | None = None
    """The further samples that this target gets, where a budget is split between several."""

    @property
    def by_budget(self) -> bool:
        """Whether the advised samples are those that the user can afford."""
        stays_as_it_is = self.share == 0 and self.advised and not self.advised.added
        return bool(not self.goal and (self.budget.affordable or stays_as_it_is))

    @property
    def confirms(self) -> bool:
        """Whether the advised samples serve only to know the error."""
        return bool(not (self.goal or self.by_budget) and self.advised and self.advised.size > self.worthwhile.value)

    @property
    def reachable(self) -> bool:
        return math.isfinite(self.needed.value)

    @property
    def chance(self) -> float:
        """The probability that some practical size reaches the goal."""
        return float(self.chances[-1])


def sizes_reaching(sizes: Floats, curves: Floats, errors: Floats | float) -> Floats:
    """Returns the size at which each falling curve reaches its error, or infinity if it never does."""
    pairs = zip(np.log(np.broadcast_to(errors, len(curves))), np.log(curves), strict=True)
    return np.exp([np.interp(-level, -curve, np.log(sizes), right=np.inf) for level, curve in pairs])


def errors_at(sizes: Floats, curves: Floats, wanted: Floats) -> Floats:
    """Returns the errors by [draw, wanted size], on straight lines between the logarithms."""
    places = np.interp(np.log(wanted), np.log(sizes), np.arange(len(sizes)))
    below, logs = np.minimum(places.astype(int), len(sizes) - 2), np.log(curves)
    return np.exp(logs[:, below] + (places - below) * (logs[:, below + 1] - logs[:, below]))


def errors_with(forecast: Forecast, size: float, *, alone: bool = False) -> Floats:
    """Returns each draw's mean squared error at one size."""
    return errors_at(forecast.sizes, forecast.alone if alone else forecast.recommended, np.array([size]))[:, 0]


def rmse_band(curves: Floats, level: int = LEVEL) -> Floats:
    """Returns rows of median, low and high RMSE at each size."""
    return np.sqrt(np.quantile(curves, middle_and_ends(level), axis=0, method="inverted_cdf"))


def error_band(analysis: Analysis, sizes: Floats) -> Floats:
    """Returns the band of the model in use. Today it is as wide as today's interval, which also doubts the model."""
    forecast, today = analysis.forecast, analysis.recommendation.rmse
    wanted = np.r_[analysis.target.used or forecast.sizes[0], sizes]
    band = rmse_band(errors_at(forecast.sizes, forecast.recommended, wanted), analysis.level)
    return band[:, 1:] * (np.array([today.value, today.low, today.high]) / band[:, 0])[:, None]


def auc_band(analysis: Analysis, errors: Floats) -> Floats:
    """Returns rows of median, low and high AUC or C, for errors indexed [draw, size]."""
    measure = analysis.measure
    band = rmse_band(errors / analysis.forecast.variance[:, None] * measure.variance, analysis.level)
    return np.vectorize(measure.auc)(band)[[0, 2, 1]]


def auc_of(analysis: Analysis, errors: Floats) -> Estimate | None:
    return Estimate(*auc_band(analysis, errors[:, None])[:, 0].tolist()) if analysis.measure.ranking else None


def falls(analysis: Analysis, sizes: list[float]) -> list[Estimate]:
    """Returns the share by which the error falls from today's, with a range that includes the luck of today's fit."""
    forecast = analysis.forecast
    start = analysis.target.used or forecast.sizes[0]
    errors = errors_at(forecast.sizes, forecast.recommended, np.array([start, *sizes], float))
    left = errors[:, 1:] / errors[:, :1]
    # For one fit to n rows, the share x of the error that samples remove varies as x·χ²_d/d does, with d = n·x.
    # That factor is drawn as the log-normal with its mean and variance.
    variances = np.log1p(2 / start / np.maximum(1 - left, 1e-9))
    z = np.random.default_rng(analysis.seed).permutation(normal_quantile(even_quantiles(len(left))))
    lucky = left / (left + (1 - left) * np.exp(np.sqrt(variances) * z[:, None] - variances / 2))
    estimate = partial(Estimate.of, level=analysis.level)
    found = []
    for usual_shares, lucky_shares in zip(left.T, lucky.T, strict=True):
        usual, with_luck = estimate(1 - np.sqrt(usual_shares)), estimate(1 - np.sqrt(lucky_shares))
        found.append(Estimate(usual.value, min(with_luck.low, usual.low), max(with_luck.high, usual.high)))
    return found


def correlations(forecast: Forecast, errors: Floats) -> Floats:
    """Returns r = √R², for errors indexed [draw, size]."""
    return np.sqrt(np.maximum(1 - errors / forecast.variance[:, None], 0))


def losses_at(forecast: Forecast, sizes: Floats) -> Floats:
    """Returns what further samples are to lower, log RMSE − r, indexed [draw, size]."""
    errors = errors_at(forecast.sizes, forecast.recommended, sizes)
    # At a low R² the error barely falls while r, on which people select, still climbs. Near 1, r adds nothing.
    losses = np.log(errors) / 2
    if forecast.prices_r:
        losses -= correlations(forecast, errors)
    return losses


def plan(analysis: Analysis, goal: Goal | None = None, budget: Budget | None = None) -> Plan:
    forecast, have, budget = analysis.forecast, analysis.target.used, budget or Budget()
    start, estimate = have or int(forecast.sizes[0]), partial(Estimate.of, level=analysis.level)
    worthwhile = _worthwhile(analysis, start, budget.price)
    assured, advised = None, None
    if goal:
        reaching, alone = _sizes_for_goal(analysis, goal, start)
        today, variance = [analysis.recommendation.rmse.value**2], [analysis.measure.variance]
        wanted, needed = analysis.measure.squared_error_of(goal, today, variance), estimate(reaching)
        enough = float(np.quantile(reaching, priors.ASSURANCE, method="inverted_cdf"))
        if math.isfinite(enough) and not analysis.no_signal:
            assured = _in_whole_groups(analysis, enough)
            advised = max(_rounded_up(analysis, assured), start)
    else:
        wanted, needed = errors_with(forecast, worthwhile.value), worthwhile
        reaching = _sizes_with_bad_luck(forecast.sizes, forecast.recommended, wanted, 0.0, start)
        alone = _sizes_with_bad_luck(forecast.sizes, forecast.alone, wanted, 0.0, start)
        advised = have + budget.affordable if budget.affordable else int(worthwhile.value)

    known = to_confirm(analysis)
    confirming = _rounded(analysis, known) if known > have else math.ceil(known)
    if analysis.measure.ranking and not goal and advised == have:
        advised = max(confirming, have)  # An AUC or C that could be poor or good is no place to stop.
    step = partial(_next_step, analysis, reaching if goal else None)
    best_rmse, best_auc = estimate(np.sqrt(forecast.floor)), auc_of(analysis, forecast.floor)
    return Plan(
        goal=goal,
        budget=budget,
        worthwhile=worthwhile,
        needed=needed,
        needed_without_sources=estimate(alone) if analysis.recommendation.sources else needed,
        assured=assured,
        goal_rmse=math.sqrt(Estimate.of(wanted).value),
        chances=(reaching[:, None] <= forecast.sizes).mean(axis=0),
        best_rmse=best_rmse,
        advised=step(advised) if advised else None,
        steps=tuple(map(step, _step_sizes(analysis, start, [advised, confirming], budget.affordable))),
        best_auc=best_auc,
        to_confirm=confirming or None,
        chosen=analysis.to_measure[: budget.affordable or (advised or have) - have],
        riley_minimum=riley_minimum(analysis, best_rmse, best_auc),
    )


def _next_step(analysis: Analysis, reaching: Floats | None, size: int) -> NextStep:
    """Returns what this size should give. `reaching` has the size at which each draw reaches any goal."""
    errors = errors_with(analysis.forecast, size)
    chance = None if reaching is None else float(np.mean(reaching <= size))
    rmse = Estimate(*error_band(analysis, np.array([size]))[:, 0].tolist())
    (gain,) = falls(analysis, [size])
    correlation = None
    if not analysis.measure.classes:
        drawn = Estimate.of(correlations(analysis.forecast, errors[:, None]), analysis.level)
        value = analysis.measure.r(rmse.value)
        correlation = Estimate(value, min(drawn.low, value), max(drawn.high, value))
    return NextStep(size, size - analysis.target.used, rmse, gain, chance, auc_of(analysis, errors), correlation)


def _sizes_for_goal(analysis: Analysis, goal: Goal, start: int) -> list[Floats]:
    """Returns the size at which each draw reaches the goal, with the sources and then without them."""
    forecast = analysis.forecast
    today, both = errors_with(forecast, start), (forecast.recommended, forecast.alone)
    wanted = analysis.measure.squared_error_of(goal, today, forecast.variance)
    if forecast.fixed_luck and goal.measure != "gain":
        return [_sizes_as_saved(forecast, curves, wanted, goal, start) for curves in both]
    doubt = float(np.log(today / wanted).std())
    return [_sizes_with_bad_luck(forecast.sizes, curves, wanted, doubt, start) for curves in both]


def _sizes_with_bad_luck(sizes: Floats, curves: Floats, wanted: Floats, doubt: float, pilot: int) -> Floats:
    """Returns the size at which each draw reaches its goal, allowing for a pilot's luck.

    A pilot that can name a size at all has often been a lucky one, so the upper half of the draws aim lower.
    From the assured size up, that is by one `doubt`: the standard deviation of the log distance to the goal.
    """
    plain = sizes_reaching(sizes, curves, wanted)
    luck = np.clip((quantiles_of(plain) - 0.5) / (priors.ASSURANCE - 0.5), 0, 1)
    unlucky = sizes_reaching(sizes, curves, wanted * np.exp(-luck * doubt))
    return np.ceil(np.minimum(unlucky, plain + luck * priors.MOST_FOR_LUCK * np.minimum(plain, pilot)) - 1e-6)


def _sizes_as_saved(forecast: Forecast, curves: Floats, wanted: Floats, goal: Goal, pilot: int) -> Floats:
    """Returns the sizes by the rule of 0.2.0. A project does not store them, and must open to the same ones."""
    plain = sizes_reaching(forecast.sizes, curves, wanted)
    luck = np.clip((quantiles_of(plain) - 0.5) / 0.3, 0, 1)
    slope = float(np.median(np.log2(errors_with(forecast, pilot) / errors_with(forecast, 2 * pilot))))
    sizes = plain + luck * min(0.17 / max(slope, 1e-9), 0.75) * np.minimum(plain, pilot)
    return np.ceil(sizes * (1.5 if goal.measure == "auc" else 1) ** luck - 1e-6)


def _worthwhile(analysis: Analysis, start: int, price: float) -> Estimate:
    """Minimises E[log RMSE(n) − r(n)] + n/(100·price). Its range is that of each draw's own minimum."""
    forecast = analysis.forecast
    most = max(min(500 * price, forecast.sizes[-1] - start), 1)
    sizes = start + np.r_[0, np.geomspace(1, most, 150)]
    losses = losses_at(forecast, sizes)
    costs = losses + sizes / (100 * price)
    by_draw = Estimate.of(sizes[costs.argmin(axis=1)], analysis.level)
    best = sizes[place := costs.mean(axis=0).argmin()]
    gain = losses[:, 0].mean() - losses[:, place].mean()
    # Until a signal shows, the data give no ground for collecting more.
    if analysis.no_signal or gain < priors.LEAST_STEP:
        best = start
    ends = (best, min(by_draw.low, best), max(by_draw.high, best))
    return Estimate(*(_rounded(analysis, size) if size > start else start for size in ends))


def _rounded(analysis: Analysis, size: float) -> int:
    """Returns the nearest size at which the number of further samples is a round one."""
    added = size - analysis.target.used
    digits = int(math.log10(max(added, 1)))
    unit = 10 ** (digits - 1) if digits > 1 else 5**digits
    return _in_whole_groups(analysis, analysis.target.used + round(added / unit) * unit)


def _rounded_up(analysis: Analysis, size: int) -> int:
    """Returns the least size from this one up whose number of further samples has at most two digits."""
    added = size - analysis.target.used
    unit = 10 ** max(len(str(added)) - 2, 0)
    return _in_whole_groups(analysis, analysis.target.used + math.ceil(added / unit) * unit) if added > 0 else size


def _in_whole_groups(analysis: Analysis, size: float) -> int:
    target = analysis.target
    rows = target.used / target.groups if target.groups else 1
    return round(math.ceil(size / rows - 1e-9) * rows)


def _step_sizes(analysis: Analysis, start: int, named: list[int | None], affordable: int | None) -> list[int]:
    have = analysis.target.used
    marked = {start, *(max(size, start) for size in [*named, affordable and have + affordable] if size)}
    usual = [
        _rounded(analysis, size) for size in (np.array([1.5, 2, 3, 5, 10]) * have if have else (20, 50, 100, 200, 500))
    ]
    return sorted(
        marked | {size for size in usual if all(abs(math.log(size / other)) > _DISTINCT_SIZES for other in marked)}
    )
