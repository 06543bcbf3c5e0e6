from itertools import combinations

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.advice.losses import concordance
from engine.advice.several.answers import Answer
from engine.base.errors import InputError
from engine.base.progress import SILENT
from engine.data.columns.column import Apart
from engine.data.importing import run_import
from engine.data.pseudo_values import pseudo_values
from engine.presentation.predicting import predict_file
from tests.clinic import followed
from tests.engine.data.lab_tables import ROLES, assert_same, file, load, request, said, with_cell

TABLE, RISK = followed()


def timed(table=TABLE, **choices):
    return load(table, **{"outcome": "os_months"} | choices)


def restricted_mean(times, events, horizon):
    """The area under the Kaplan-Meier curve, step by step."""
    area, alive, last = 0.0, 1.0, 0.0
    for time in np.unique(times[times < horizon]):
        area, last = area + alive * (time - last), time
        alive *= 1 - np.sum(events & (times == time)) / np.sum(times >= time)
    return area + alive * (horizon - last)


@pytest.mark.parametrize("seed", range(60))
def test_pseudo_values_are_those_of_a_brute_force_jackknife(seed):
    rng = np.random.default_rng(seed)
    size, horizon = rng.integers(2, 40), rng.uniform(1, 30)
    times, events = rng.exponential(6, size).round(seed % 3), rng.random(size) < rng.uniform(0.2, 1.2)
    without = np.array([restricted_mean(np.delete(times, i), np.delete(events, i), horizon) for i in range(size)])
    expected = size * restricted_mean(times, events, horizon) - (size - 1) * without
    np.testing.assert_allclose(pseudo_values(times, events, horizon), expected, atol=1e-6)


def test_harrells_c_counts_the_pairs_and_its_interval_holds():
    def draw(size, seed):
        rng = np.random.default_rng(seed)
        risk = rng.normal(size=size)
        life, end = rng.exponential(np.exp(-risk)).round(2), rng.uniform(0, 3, size).round(2)
        return np.minimum(life, end), life <= end, -risk.round(1)

    times, events, scores = draw(60, 0)
    pairs = [sorted(pair, key=lambda i: (times[i], not events[i])) for pair in combinations(range(60), 2)]
    usable = [(i, j) for i, j in pairs if events[i] and not (times[i] == times[j] and events[j])]
    expected = np.mean([(scores[i] < scores[j]) + (scores[i] == scores[j]) / 2 for i, j in usable])
    assert concordance(times, events, scores, 60).value == pytest.approx(expected)
    truth, found = concordance(*draw(2000, 0), 2000).value, [concordance(*draw(60, seed), 60) for seed in range(200)]
    assert 0.9 < np.mean([each.low < truth < each.high for each in found]) < 0.99


@pytest.mark.parametrize(
    ("names", "values"),
    [
        (("time", "status"), (1, 2)),
        (("futime", "fustat"), (0, 1)),
        (("Follow-up (days)", "Died"), ("No", "Yes")),
        (("OS_MONTHS", "OS_STATUS"), ("0:LIVING", "1:DECEASED")),
        (("AVAL", "CNSR"), (1, 0)),
        (("time to relapse", "relapse"), (0, 1)),
        (("survival", "vital_status"), ("Alive", "Dead")),
    ],
)
def test_a_time_and_its_status_are_recognised(names, values):
    table = TABLE.assign(os_status=np.array(values)[TABLE.os_status]).rename(
        columns=dict(zip(TABLE.columns[-2:], names, strict=True))
    )
    assert_same(timed(table, outcome=names[0]), timed())
    assert timed(table, outcome=None).survival.status == names[1]


def test_what_is_not_evident_is_a_question_that_names_the_column():
    with pytest.raises(InputError, match=r'"tod".*--status'):
        timed(TABLE.rename(columns={"os_status": "tod"}))
    with pytest.raises(InputError, match=r'value of "cens".*--positive'):
        timed(TABLE.rename(columns={"os_status": "cens"}))
    assert_same(timed(TABLE.rename(columns={"os_status": "cens"}), positive="1"), timed())
    assert_same(timed(TABLE.rename(columns={"os_status": "tod"}), status="tod"), timed())


def test_a_plain_duration_stays_a_number():
    stay = TABLE.rename(columns={"os_months": "days in hospital", "os_status": "smoking_status"})
    assert timed(stay, outcome="days in hospital").survival is None
    assert sorted(timed(status="").target.outcome) == sorted(TABLE.os_months[:150])


def test_other_endpoints_and_the_time_of_a_status_are_no_features():
    table = TABLE.assign(
        pfs_months=TABLE.os_months / 2, pfs_status=TABLE.os_status, cause=np.where(TABLE.os_status, "x", "")
    )
    assert timed(table).set_apart == {"pfs_months": Apart.LATER, "pfs_status": Apart.LATER, "cause": Apart.CAUSED}
    assert timed(TABLE.assign(rtime=TABLE.os_months / (1 + TABLE.index % 2))).set_apart == {"rtime": Apart.CAUSED}
    assert timed(outcome="os_status").set_apart == {"os_months": Apart.LATER}


def test_the_horizon_is_late_in_the_follow_up_and_can_be_changed():
    assert timed().survival.horizon == int(np.quantile(TABLE.os_months[:150], 0.8))
    own = TABLE[:150]
    assert timed(horizon="12").target.outcome.mean() == pytest.approx(
        restricted_mean(own.os_months.to_numpy(), own.os_status.to_numpy() > 0, 12), rel=1e-3
    )
    for horizon, message in [("500", "within the follow-up"), ("soon", "above 0"), ("0.01", "at least 3")]:
        with pytest.raises(InputError, match=message):
            timed(horizon=horizon)
    with pytest.raises(InputError, match="cannot be negative"):
        timed(with_cell(TABLE, 3, "os_months", -2))


def test_a_source_in_days_is_brought_to_months():
    days = timed(TABLE.assign(os_months=TABLE.os_months * np.where(TABLE.site == "Lyon", 365.25 / 12, 1)))
    np.testing.assert_allclose(np.sort(days.sources[0].outcome), np.sort(timed().sources[0].outcome), atol=1e-5)
    assert "other units" in said(days)


def test_predictions_follow_the_risk_within_the_horizon_and_old_rows_are_no_validation():
    state = run_import(request(TABLE, **ROLES | {"outcome": "os_months"}), SILENT)
    analysis, (new, risk) = analyse(state.studies), followed(800, seed=1)
    answers = (Answer(state.request, analysis),)
    (found,) = predict_file(file(new.assign(sample="N" + new["sample"])), answers).parts
    true_c = concordance(new.os_months.to_numpy(), new.os_status.to_numpy() > 0, found.values, 800).value
    assert np.corrcoef(found.values, risk)[0, 1] < -0.9
    assert found.interval[0].min() >= 0
    assert found.interval[1].max() <= state.studies.survival.horizon
    assert (found.unusual.mean() < 0.03, len(found.validation.samples.ids), analysis.shaping.slips) == (True, 800, ())
    assert analysis.recommendation.concordance.low < true_c < analysis.recommendation.concordance.high
    assert predict_file(file(TABLE), answers).validations == ()
