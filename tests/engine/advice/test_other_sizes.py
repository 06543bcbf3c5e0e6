"""The sizes that confirm an error, settle a verdict or satisfy a referee, checked by collecting the samples."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from engine.advice.analyse import analyse
from engine.advice.decide import pooling_gain
from engine.advice.losses import Score
from engine.advice.results.analysis import Pool
from engine.advice.results.estimate import Estimate
from engine.advice.results.measure import Classes, Goal, Measure, auc_separation
from engine.advice.sample_size import riley
from engine.advice.sample_size.goal import Budget, falls, plan
from engine.data.studies import Study
from engine.presentation.text.advice import plan_words, source_words, step_table
from engine.presentation.text.documents import justification
from tests.known_truth import Setting, World

TWO_VALUED = Setting(features=8, target_size=60, source_size=600, snr=1, ssr=0.02, form="two values")


def pilot(setting, seed, alone=False):
    """Its world, its analysis, and the analysis that a larger size gives."""
    world = World(setting, seed)
    studies = replace(drawn := world.studies(), sources=() if alone else drawn.sources)

    def grown(size):
        own, more = studies.target, world._seen(world.study("more", size - setting.target_size, world.coefficients))
        target = Study("target", np.r_[own.features, more.features], np.r_[own.outcome, more.outcome])
        return analyse(replace(studies, target=target))

    return world, analyse(studies), grown


def test_rileys_published_examples():
    assert [riley.for_two_classes(*each) for each in ((24, 0.288, 0.174), (30, 0.05, 0.05))] == [662, 5249]
    assert [riley.for_a_number(*each) for each in ((25, 0.2), (20, 0.9))] == [918, 254]


def normal_scores(apart, share):
    rng = np.random.default_rng(0)
    events = rng.random(400_000) < share
    scores = rng.normal(size=len(events)) + apart * events
    return events, scores, expit(logit(share) + apart * (scores - apart / 2))


def test_cox_and_snells_r2_is_that_of_simulated_scores():
    events, _, chances = normal_scores(auc_separation(0.89), 0.174)
    fitted, null = (np.log(np.where(events, each, 1 - each)).mean() for each in (chances, events.mean()))
    assert riley.cox_snell_r2(0.89, 0.174) == pytest.approx(1 - np.exp(2 * (null - fitted)), abs=0.003)


def test_the_link_removes_what_it_does_from_simulated_scores():
    events, scores, chances = normal_scores(2.5, 0.3)
    linear, measure = 1 - np.corrcoef(scores, events)[:1, 1] ** 2, Measure(0.21, Classes("no", "yes", 30, 0.3))
    assert measure.after_link(linear) == pytest.approx(np.mean((events - chances) ** 2) / events.var(), rel=0.02)
    assert 0.002 < measure.after_link(np.array([0.01]))[0] < 0.01


@pytest.mark.parametrize("setting", [TWO_VALUED, Setting(features=20, target_size=30)])
def test_the_confirming_size_gives_the_interval_that_it_promises(setting):
    later = [grown(plan(now).to_confirm).recommendation for _, now, grown in (pilot(setting, s) for s in range(5))]
    widths = [(a.auc.high - a.auc.low) / 0.1 if a.auc else np.log(a.rmse.high / a.rmse.low) / 0.2 for a in later]
    assert np.mean(widths) == pytest.approx(1, abs=0.15)


def test_nobody_is_told_to_stop_while_the_auc_is_vague():
    analysis = pilot(TWO_VALUED, 0)[1]
    sizes = plan(analysis, budget=Budget(2))
    assert (sizes.worthwhile.value, sizes.advised.size) == (60, sizes.to_confirm)
    assert "you would know the AUC" in plan_words.samples_tile(analysis, sizes).detail
    table = step_table.step_table(analysis, sizes, step_table.few_sizes(analysis, sizes))
    assert table.rows[0][table.header.index("Events")] == str(analysis.measure.classes.events)
    assert f"require {sizes.riley_minimum:,} observations" in justification.paragraph(analysis, sizes)


def test_rileys_rules_are_not_applied_to_many_features():
    assert plan(pilot(Setting(features=80), 0)[1]).riley_minimum is None


def test_the_range_of_the_fall_holds_for_the_one_fit_that_was_made():
    held = []
    for world, now, grown in (pilot(replace(TWO_VALUED, features=10), seed, alone=True) for seed in range(24)):
        (fall,) = falls(now, [240])
        held.append(
            fall.low <= 1 - (world.error(grown(240).predictor) / world.error(now.predictor)) ** 0.5 <= fall.high
        )
    assert np.mean(held) >= 0.7


def test_a_goal_in_r_is_its_square_as_a_goal_in_r2():
    analysis = pilot(Setting(features=40, target_size=40), 0)[1]
    in_r = plan(analysis, Goal("r", 0.85))
    assert in_r.needed == plan(analysis, Goal("r2", 0.85**2)).needed
    assert in_r.steps[0].r.value == pytest.approx(
        np.corrcoef(analysis.held_out.observed, analysis.held_out.predicted)[0, 1], abs=0.05
    )


def test_the_settling_size_mostly_settles_the_verdict():
    pilots = (pilot(Setting(features=10, target_size=25, snr=1, ssr=0.8), seed)[1:] for seed in range(24))
    undecided = [(now, grown) for now, grown in pilots if now.pooling.settled_at]
    assert len(undecided) >= 4
    assert all("may settle" in source_words.settling(now) for now, _ in undecided)
    assert np.mean([grown(now.pooling.settled_at).pooling.verdict is Pool.TOO_EARLY for now, grown in undecided]) <= 0.4


@pytest.mark.parametrize("setting", [Setting(features=60, target_size=30), Setting(features=100, active=4)])
def test_the_snr_is_that_of_the_best_reachable_r2(setting):
    analysis = pilot(setting, 0)[1]
    best = analysis.measure.r2(plan(analysis).best_rmse.value)
    assert analysis.snr.value == pytest.approx(best / (1 - best), rel=0.02)


def test_pure_noise_is_mostly_called_so():
    assert sum(pilot(Setting(features=10, snr=0), seed, alone=True)[1].no_signal for seed in range(20)) >= 18


def test_a_shift_with_no_upper_end_is_written_so():
    assert source_words.ssr_range(Estimate(3, 0.04, 2.9e8)) == "over 0.04"


def test_a_held_out_gain_is_trusted_less_than_its_paired_error_says():
    losses = np.random.default_rng(0).chisquare(1, (2, 2000))
    pooled, alone = Score(losses[0]), Score(1.5 * losses[0] + losses[1])
    gains = pooling_gain(pooled, alone, 50.0)
    assert 1.2 < gains.std() / pooled.paired_error(alone) < 2
