"""One plan for all the answers: a size that serves every outcome, and a budget that is split between the targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import Goal
from engine.advice.sample_size.goal import Budget, Plan, losses_at, plan
from engine.advice.several.answers import Answers, by_target
from engine.base.arrays import Floats

_MOST_PORTIONS = 200
"""A larger budget is split in portions of several samples."""


@dataclass(frozen=True)
class TargetPlan:
    """What to collect for one target. Each further sample is measured for all its outcomes."""

    added: int
    leader: int
    """The place of the answer that needs the most samples. It sets the size, and the order of those to measure."""
    chosen: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Plans:
    plans: tuple[Plan, ...]
    """One for each answer. Those of one target name the same samples to measure."""
    targets: dict[str, TargetPlan]
    is_split: bool = False
    """Whether a budget was shared out between several targets."""

    @property
    def split(self) -> dict[str, int] | None:
        return {name: target.added for name, target in self.targets.items()} if self.is_split else None

    @property
    def added(self) -> int:
        return sum(target.added for target in self.targets.values())


def plan_all(answers: Answers, goal: Goal | None = None, budget: Budget | None = None) -> Plans:
    budget, places = budget or Budget(), by_target(answers)
    analyses = [answer.analysis for answer in answers]
    goals = _goals(analyses, goal, budget.goal_for)
    shares: dict[str, int | None] = dict.fromkeys(places, budget.affordable)
    is_split = bool(budget.affordable) and len(places) > 1
    if budget.affordable and is_split:
        groups = [[analyses[place] for place in group] for group in places.values()]
        shares = dict(zip(places, split_budget(groups, budget.affordable), strict=True))
    plans, targets = dict[int, Plan](), {}
    for name, group in places.items():
        for place in group:
            plans[place] = plan(analyses[place], goals[place], replace(budget, affordable=shares[name] or None))
            if is_split:
                plans[place] = _with_share(plans[place], shares[name] or 0)
        leader = max(group, key=lambda place: _need(analyses[place], plans[place]))
        share, advised = shares[name], plans[leader].advised
        if share is None:
            share = advised.added if advised and not analyses[leader].no_signal else 0
        chosen = _waiting([analyses[place] for place in (leader, *group)])[:share]
        plans |= {place: replace(plans[place], chosen=chosen) for place in group}
        targets[name] = TargetPlan(share, leader, chosen)
    return Plans(tuple(plans[place] for place in range(len(answers))), targets, is_split)


def _with_share(sizes: Plan, share: int) -> Plan:
    """Returns the plan of a target that has this share of a budget. With none and no goal, it stays at today's size."""
    today = sizes.steps[0]
    if share or sizes.goal or today.added:
        return replace(sizes, share=share)
    return replace(sizes, share=share, advised=today)


def _goals(analyses: Sequence[Analysis], goal: Goal | None, outcome: str) -> list[Goal | None]:
    """Returns the goal for each analysis that it suits. An RMSE is in the units of one outcome."""
    if not goal:
        return [None] * len(analyses)
    suited = [analysis for analysis in analyses if goal.measure in analysis.measure.goals] or list(analyses)
    if goal.measure == "rmse":
        names = [analysis.outcome_name for analysis in suited]
        wanted = outcome if outcome in names else names[0]
        suited = [analysis for analysis in suited if analysis.outcome_name == wanted]
    return [goal if analysis in suited else None for analysis in analyses]


def _need(analysis: Analysis, sizes: Plan) -> tuple[bool, int, float]:
    """Returns a key that is highest for the answer that needs most. A budget gives them all the same size."""
    added = sizes.advised.added if sizes.advised else 0
    return not analysis.no_signal, added, sizes.worthwhile.value - analysis.target.used


def _waiting(analyses: Sequence[Analysis]) -> tuple[str, ...]:
    """Returns the samples that lack any of the outcomes, in the first one's order of use."""
    return tuple(dict.fromkeys(name for analysis in analyses for name in analysis.to_measure))


def split_budget(targets: Sequence[Sequence[Analysis]], total: int) -> list[int]:
    """Returns the further samples for each target that lower the sum of their expected losses most.

    A learning curve can steepen before it flattens, so handing out one sample at a time could miss the best split.
    With L_k(n) the loss of target k, the least for the first k targets is B_k(m) = min_n B_{k−1}(m − n) + L_k(n).
    """
    portions = min(total, _MOST_PORTIONS)
    amounts = np.arange(portions + 1) * total / portions
    limits = [len(_waiting(analyses)) for analyses in targets]
    # Where there are candidates enough for the whole budget, no target is given more than it has.
    if not (all(limits) and sum(limits) >= total):
        limits = [total] * len(targets)
    losses = [
        _expected_losses(analyses, np.minimum(amounts, limit)) for analyses, limit in zip(targets, limits, strict=True)
    ]
    left = np.subtract.outer(np.arange(portions + 1), np.arange(portions + 1))  # [m, n]: m − n
    best, picks = losses[0], []
    for loss in losses[1:]:
        sums = np.where(left >= 0, best[np.maximum(left, 0)] + loss, np.inf)
        best = sums.min(axis=1)
        picks.append(sums.argmin(axis=1))
    taken, remaining = list[int](), portions
    for pick in reversed(picks):
        taken.insert(0, int(pick[remaining]))
        remaining -= taken[0]
    return _whole_shares(amounts[[remaining, *taken]], limits, total)


def _expected_losses(analyses: Sequence[Analysis], added: Floats) -> Floats:
    """Returns a target's loss after each number of further samples, as the mean over its outcomes."""
    return np.mean(
        [
            losses_at(analysis.forecast, np.maximum(analysis.target.used + added, 1)).mean(axis=0)
            for analysis in analyses
        ],
        0,
    )


def _whole_shares(amounts: Floats, limits: Sequence[int], total: int) -> list[int]:
    """Returns whole numbers within the limits that add up to the total. What is left over goes to the largest first."""
    shares = [min(int(amount + 1e-9), limit) for amount, limit in zip(amounts.tolist(), limits, strict=True)]
    for place in np.argsort(-amounts, kind="stable").tolist():
        shares[place] += min(total - sum(shares), limits[place] - shares[place])
    return shares
