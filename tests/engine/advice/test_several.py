from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from engine.advice.sample_size.goal import losses_at
from engine.advice.several import loop
from engine.advice.several.plans import split_budget
from engine.advice.unmeasured.choosing import from_features
from engine.base.inputs import Input
from engine.base.progress import SILENT, Cancelled, Progress
from engine.data.choices.request import ImportRequest
from engine.data.importing import read_tasks
from engine.data.studies import Study
from tests.grain import grain


@cache
def tasks():
    table = grain((("a", 12), ("b", 25), ("c", 60))).drop(columns=["protein", "moisture"])
    request = ImportRequest((Input.from_text("lab.csv", table.to_csv(index=False)),), outcome="oil", each_target=True)
    return read_tasks(request)


@cache
def answers():
    return loop.analyse_all(tasks())


@pytest.mark.parametrize("total", [1, 7, 40])
def test_no_other_split_gains_more(total):
    analyses = [answer.analysis for answer in answers()]
    losses = [losses_at(one.forecast, one.target.used + np.arange(total + 1.0)).mean(axis=0) for one in analyses]
    splits = [(a, b, total - a - b) for a, b in product(range(total + 1), repeat=2) if a + b <= total]
    best = min(splits, key=lambda split: sum(loss[share] for loss, share in zip(losses, split, strict=True)))
    assert tuple(split_budget([[analysis] for analysis in analyses], total)) == best


@pytest.mark.parametrize("total", [201, 999, 1_234_567])
def test_a_large_budget_is_spent_to_the_last_sample(total):
    assert sum(split_budget([[answer.analysis] for answer in answers()], total)) == total


def test_threads_give_the_same_models_and_stop_when_asked(monkeypatch):
    monkeypatch.setattr(loop, "_WORTH_THREADS", 0)
    monkeypatch.setattr(loop, "available_cores", lambda: 2)
    assert [answer.code for answer in loop.analyse_all(tasks())] == [answer.code for answer in answers()]
    progress = Progress(lambda fraction, _: fraction > 0.3 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        loop.analyse_all(tasks(), progress)


def test_a_models_code_ignores_rounding_and_notices_a_change():
    answer = answers()[0]
    predictor = answer.analysis.predictor

    def code_with(factor):
        members = tuple(
            replace(member, terms=tuple(replace(t, coefficients=t.coefficients * factor) for t in member.terms))
            for member in predictor.members
        )
        return replace(answer, analysis=replace(answer.analysis, predictor=replace(predictor, members=members))).code

    assert code_with(1 + 1e-12) == answer.code
    assert answer.code not in (code_with(1.001), code_with(-1))


def test_samples_from_scans_alone_cover_the_kinds_of_material_and_not_the_baselines():
    rng, grid = np.random.default_rng(0), np.arange(1100, 1700, 5)
    kinds = np.repeat(np.arange(6), [60, 20, 10, 10, 10, 10])
    bands = np.exp(-(((grid - np.linspace(1150, 1650, 6)[:, None]) / 30) ** 2))
    scans = (1 + 0.05 * np.eye(6)[kinds]) @ bands + rng.normal(0, 1e-4, (120, len(grid)))
    scans = scans * rng.uniform(0.5, 1.5, (120, 1)) + rng.normal(0, 1, (120, 1))
    waiting = Study("scans", scans, np.full(120, np.nan), tuple(map(str, range(120))))
    order = np.array(from_features(waiting, list(map(str, grid)), SILENT), int)
    assert (sorted(order), len(set(kinds[order[:8]]))) == (list(range(120)), 6)
