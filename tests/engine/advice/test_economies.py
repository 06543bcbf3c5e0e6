"""Work that is left out to save time: which shift models are fitted, and that the rest would have added nothing."""

import numpy as np
import pytest

from engine.advice import priors
from engine.advice.bayes.eigenbasis import diagonalise
from engine.advice.bayes.ridge import fit_ridge
from engine.advice.bayes.shift_model import ShiftModel
from engine.advice.strategies import shift_corrected
from engine.base.progress import SILENT
from tests.engine.advice.problems import problem_from
from tests.known_truth import Setting, World


@pytest.fixture
def slices(monkeypatch):
    """The number of slices of each shift model that is fitted, by its sources."""
    counts = {}

    def counted(target, source, progress, **options):
        model = ShiftModel(target, source, progress, **options)
        counts[source.members] = len(model.slices)
        return model

    monkeypatch.setattr(shift_corrected, "ShiftModel", counted)
    return counts


def four_sources(target_size, ssr):
    """Sources 0 and 1 share the target's effects, and 2 and 3 share a shift."""
    world = World(Setting(features=30, snr=6, ssr=ssr), 0)
    effects = [world.coefficients] * 2 + [world.shifted()] * 2
    sources = (world.study(name, 200, each) for name, each in zip("abcd", effects, strict=True))
    return problem_from(world.study("target", target_size, world.coefficients), *sources)


def borrow(problem, lead=None):
    borrowing = shift_corrected.Borrowing(problem, fit_ridge(problem.target, problem.target_slots), SILENT, lead)
    assert np.isfinite(borrowing.fit.residuals).all()
    return borrowing


def clusters(slices):
    return {members for members in slices if len(members) > 1}


def test_two_families_of_sources_are_each_tried_as_a_cluster(slices):
    borrow(four_sources(40, ssr=0.5))
    assert clusters(slices) == {(0, 1), (2, 3), (0, 1, 2, 3)}


def test_sources_that_are_all_alike_make_one_cluster_which_predicts_as_well(slices, monkeypatch):
    problem = four_sources(40, ssr=0)
    quick = borrow(problem).fit
    assert clusters(slices) == {(0, 1, 2, 3)}
    monkeypatch.setattr(priors, "DISTINCT_CLUSTER", -1)
    thorough = borrow(problem).fit
    assert len(clusters(slices)) == 3
    assert np.mean(quick.residuals**2) == pytest.approx(np.mean(thorough.residuals**2), rel=0.02)


def test_a_large_target_tells_a_few_sources_apart_without_their_clusters(slices, monkeypatch):
    problem = four_sources(150, ssr=0.5)
    quick = borrow(problem).fit
    assert clusters(slices) == {(0, 1, 2, 3)}
    monkeypatch.setattr(priors, "FEW_SOURCES", 3)
    thorough = borrow(problem).fit
    assert len(clusters(slices)) == 3
    assert np.mean(quick.residuals**2) == pytest.approx(np.mean(thorough.residuals**2), rel=0.05)


def test_a_further_preparation_tries_the_best_source_and_all_together_with_half_the_slices(slices):
    problem = four_sources(40, ssr=0.5)
    lead = borrow(problem)
    of_the_lead = dict(slices)
    slices.clear()
    borrow(problem, lead)
    (best,) = slices.keys() - {(0, 1, 2, 3)}
    assert best in {(0,), (1,)}
    assert len(slices) == 2
    assert slices[best] <= 12 < of_the_lead[best]


def test_a_basis_for_errors_only_gives_the_same_errors():
    rng = np.random.default_rng(0)
    rows, outcome, slots = rng.normal(size=(20, 50)) / 7, rng.normal(size=20), np.arange(20)[:, None]
    centred = rows - rows.mean(axis=0), outcome - outcome.mean()
    whole, bare = (fit_ridge(diagonalise(*centred, slots, errors_only=only)[0], 1) for only in (False, True))
    assert np.array_equal(bare.residuals, whole.residuals)
    assert bare.log_evidence == whole.log_evidence
    assert bare.coefficients.size == 0
