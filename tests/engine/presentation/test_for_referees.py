"""What the report adds for referees: 95% intervals, the calibration slope, the gaps, and each source left out."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from engine.advice.analyse import analyse
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import plan
from engine.advice.several.left_out_sources import leave_sources_out
from engine.base.progress import SILENT
from engine.data.studies import ColumnGaps
from engine.presentation.calibration import calibration_slope, held_out_slope
from engine.presentation.text.documents import justification, study_tables
from engine.presentation.text.outcomes.kinds import metric_of
from tests.known_truth import Setting, World
from tests.small_lab import OUTCOME, SOURCE, TARGET, imported, lab_project, lab_table


def estimates(analysis):
    sizes = plan(analysis)
    each = (analysis.snr, analysis.sources[0].ssr, held_out_slope(analysis), sizes.steps[1].rmse, sizes.steps[1].gain)
    return [*each, *analysis.strategies.values()]


def test_95_percent_widens_every_interval_and_changes_no_answer():
    usual, wide = lab_project().analysis, analyse(imported(lab_table()).studies, options=Options(level=95))
    assert wide.recommendation.strategy is usual.recommendation.strategy
    assert plan(wide).advised.size == plan(usual).advised.size
    for narrow, wider in zip(estimates(usual), estimates(wide), strict=True):
        assert wider.value == pytest.approx(narrow.value)
        assert 1.1 < (wider.high - wider.low) / (narrow.high - narrow.low) < 1.5


def test_the_calibration_slope_is_the_regressions():
    rng = np.random.default_rng(0)
    scores = rng.normal(1, 2, 2000)
    observed, events = 0.7 * scores + rng.normal(size=2000), 1.0 * (rng.logistic(size=2000) < 0.7 * scores)
    found, line = calibration_slope(observed, scores, False, 95), stats.linregress(scores, observed)
    assert (found.value, found.high - found.value) == (
        pytest.approx(line.slope),
        pytest.approx(1.96 * line.stderr, 0.1),
    )
    logistic = LogisticRegression(C=np.inf, tol=1e-10).fit(scores[:, None], events)
    assert calibration_slope(events, scores, True, 90).value == pytest.approx(logistic.coef_[0, 0], rel=1e-5)
    assert calibration_slope(1.0 * (scores > 0), scores, True, 90) is None


@pytest.mark.parametrize("classes", [False, True])
def test_the_slopes_interval_covers_the_truth(classes):
    rng, covered = np.random.default_rng(1), []
    for scores in rng.normal(size=(500, 80)):
        noise = rng.logistic(size=80)
        found = calibration_slope(
            1.0 * (noise < scores) if classes else scores + noise * np.exp(scores / 2), scores, classes, 90
        )
        covered.append(found.low < 1 < found.high)
    assert np.mean(covered) == pytest.approx(0.9, abs=0.04)


def test_the_gaps_and_the_events_of_each_study_are_counted():
    table = lab_table(sizes=(40, 60)).assign(sex=["f", "m"] * 50)
    table[OUTCOME] = np.where(table[OUTCOME] > 10, "yes", "no")
    table.loc[[0, 1, 50], OUTCOME] = table.loc[[3, 4, 5, 60], "f2"] = table.loc[[70], "sex"] = np.nan
    analysis = analyse(imported(table).studies)
    assert [(s.name, s.no_outcome, s.filled) for s in analysis.gaps.studies] == [(TARGET, 2, 3), (SOURCE, 1, 2)]
    assert analysis.gaps.columns == (ColumnGaps("f2", 3, 1, False), ColumnGaps("sex", 0, 1, True))
    events = [(rows[OUTCOME] == "yes").sum() for _, rows in table.groupby("site", sort=False)]
    assert [int(row[3].split()[0]) for row in study_tables.sizes(analysis).rows] == events
    assert list(study_tables.missing(analysis))[-1].rows[0] == ("f2", "3", "1", "the mean")


def test_a_source_left_out_gives_the_analysis_without_it_and_is_predicted_by_that():
    studies = World(Setting(features=15, target_size=30, source_size=80), 0).studies()
    source = replace(studies.sources[0], outcome=studies.sources[0].outcome + 5)
    studies = replace(studies, sources=(source,))
    (turn,), alone = leave_sources_out(studies, analyse(studies), SILENT), analyse(replace(studies, sources=()))
    misses = alone.predictor.predict(source.features) - source.outcome
    assert (turn.source, turn.unseen, turn.target_error) == (source.name, 80, alone.recommendation.rmse)
    assert (turn.own_error.value, turn.bias) == pytest.approx((np.sqrt(np.mean(misses**2)), misses.mean()))
    assert turn.bias == pytest.approx(-5, abs=1)


@pytest.mark.parametrize("goal", [None, Goal("gain", 1)])
def test_the_paragraph_for_a_proposal_states_the_plans_size_and_its_grounds(goal):
    sizes = plan(analysis := lab_project().analysis, goal)
    text = justification.paragraph(analysis, sizes)
    assert f"collect {sizes.advised.added} further observations, for a total of {sizes.advised.size} " in text
    assert ("assurance" in text, "a pilot of 24 observations" in text, " you" in text) == (bool(goal), True, False)
    metric = metric_of(analysis, sizes)
    assert f"{metric.phrase} of {metric.with_range(metric.at(sizes.advised.size))}" in text
    assert metric.name == ("RMSE" if goal else "R²")
