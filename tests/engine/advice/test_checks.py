import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.advice.analyse import analyse
from engine.advice.results.analysis import Evidence
from engine.advice.sample_size.goal import plan
from engine.base.errors import InputError
from engine.data.studies import Study
from tests.engine.advice.problems import cleaned_from, problem_from
from tests.known_truth import Setting, World, together

SMALL = Setting(features=40, target_size=30, source_size=50, neighbour_correlation=0.6)


def anonymous(setting=SMALL, seed=0):
    return [replace(study, ids=None, outcome=study.outcome + 20) for study in World(setting, seed).studies().all]


def figures(analysis):
    """In units of the outcome's spread."""
    errors = [rmse.value / np.sqrt(analysis.measure.variance) for rmse in analysis.strategies.values()]
    sizes = plan(analysis).needed.value
    return [*errors, *vars(analysis.snr).values(), *(source.ssr.high for source in analysis.sources), sizes]


def with_rows(study, features, outcome):
    return Study(study.name, np.vstack([study.features, features]), np.r_[study.outcome, outcome])


def target_samples(cleaned):
    return len(np.unique(cleaned.selections[0].labels))


def shared_samples(prepared):
    return len(np.intersect1d(*(each.labels for each in prepared.selections)))


@pytest.fixture(scope="module")
def clean():
    return analyse(together(*anonymous()))


def test_clean_data_get_no_note(clean):
    assert clean.notes == ()


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from([8, 150]), st.sampled_from(["", "repeated", "remeasured"]))
def test_order_and_units_change_nothing(seed, features, shared):
    rng = np.random.default_rng(seed)
    studies = World(replace(SMALL, features=features, shared=shared), seed).studies()
    studies = together(*(replace(study, outcome=study.outcome.round(1)) for study in studies.all))
    columns, units = rng.permutation(features), 10 ** rng.uniform(-3, 3, features)

    def recast(study):
        rows = rng.permutation(study.size)
        values = ((study.features + 7) * units)[np.ix_(rows, columns)]
        return Study(study.name, values, 1000 * study.outcome[rows] + 5, tuple(study.ids[i] for i in rows))

    before, after = analyse(studies), analyse(together(*map(recast, studies.all)))
    assert figures(after) == pytest.approx(figures(before), rel=1e-4)
    new = rng.normal(size=(5, features))
    assert after.predictor.predict(((new + 7) * units)[:, columns]) == pytest.approx(
        1000 * before.predictor.predict(new) + 5, abs=0.1
    )


def test_exact_copies_count_once(clean):
    target, source = anonymous()
    copied = with_rows(source, target.features[:9], target.outcome[:9])
    analysis = analyse(together(with_rows(target, target.features[:5], target.outcome[:5]), copied))
    assert figures(analysis) == pytest.approx(figures(clean))
    assert len(analysis.notes) == 2


def test_a_source_that_only_copies_the_target_is_not_used():
    target = anonymous()[0]
    analysis = analyse(together(target, replace(target, name="copy")))
    assert not analysis.recommendation.sources
    assert not analysis.sources[0].keep


def test_equal_rows_of_a_designed_experiment_are_not_copies():
    rng = np.random.default_rng(0)
    doses = rng.integers(3, size=(80, 2)) * 1.0
    prepared = cleaned_from(Study("t", doses, (doses.sum(axis=1) + rng.normal(size=80)).round()))
    assert target_samples(prepared) == 80


@pytest.mark.parametrize("shared", ["repeated", "remeasured"])
def test_shared_samples_are_found_without_ids(shared):
    prepared = cleaned_from(*anonymous(replace(SMALL, shared=shared)))
    assert shared_samples(prepared) == 30
    assert problem_from(*anonymous(replace(SMALL, shared=shared))).repeats == (shared == "repeated",)


def test_one_assay_on_another_instrument_is_found_by_its_values():
    target, source = anonymous()
    blurred = target.features[:20] + np.random.default_rng(0).normal(size=(20, 40))
    assert shared_samples(cleaned_from(target, with_rows(source, blurred, target.outcome[:20]))) == 20


@pytest.mark.parametrize("digits", [0, 1, 2])
def test_rounded_outcomes_are_not_taken_for_shared_samples(digits):
    for seed in range(10):
        rounded = (replace(study, outcome=study.outcome.round(digits)) for study in anonymous(seed=seed))
        assert cleaned_from(*rounded).notes == ()


def test_technical_replicates_are_one_sample_even_without_ids(clean):
    target, source = anonymous()
    scatter = 0.2 * np.random.default_rng(0).normal(size=target.features.shape)
    tripled = with_rows(
        target, np.vstack([target.features + scatter, target.features - scatter]), [*target.outcome] * 2
    )
    analysis = analyse(together(tripled, source))
    assert (analysis.target.rows, analysis.target.used) == (90, 30)
    assert figures(analysis) == pytest.approx(figures(clean))


@pytest.mark.parametrize("slip", [-999, 204.0, 0.0])
def test_an_impossible_outcome_is_set_aside(clean, slip):
    target, source = anonymous()
    analysis = analyse(together(with_rows(target, np.ones((1, 40)), [slip]), source))
    assert figures(analysis) == pytest.approx(figures(clean))
    assert [each.sample for each in analysis.shaping.slips] == ["row 31"]


@pytest.mark.parametrize("where", [0, 1])
def test_a_mistyped_feature_value_is_set_aside_and_named(clean, where):
    studies = anonymous()
    studies[where] = with_rows(studies[where], np.r_[0.5, 1234, np.zeros(38)], [20.0])
    analysis = analyse(together(*studies))
    assert figures(analysis) == pytest.approx(figures(clean))
    assert [each.value for each in analysis.shaping.slips] == ['1,234 in "x1"']


def test_rows_of_rare_markers_that_agree_by_chance_are_not_one_sample():
    rng = np.random.default_rng(0)
    studies = (Study(name, 1.0 * (rng.random((50, 40)) < 0.03), rng.normal(size=50)) for name in "ts")
    prepared = cleaned_from(*studies)
    assert (target_samples(prepared), shared_samples(prepared)) == (50, 0)


def test_skewed_and_rare_features_keep_their_rows():
    rng = np.random.default_rng(0)
    counts = np.hstack([rng.lognormal(3, 1.5, (60, 2000)).round(), rng.random((60, 200)) < 0.03])
    assert cleaned_from(Study("t", counts, rng.normal(size=60))).selections[0].study.size == 60


@pytest.mark.parametrize(("scatter", "named"), [(0.03, False), (0.5, True)])
def test_alike_rows_of_one_sample_do_not_turn_noise_into_signal(scatter, named):
    rng = np.random.default_rng(0)
    sample = np.repeat(np.arange(20), 4)
    features = rng.normal(size=(20, 60))[sample] + scatter * rng.normal(size=(80, 60))
    outcome = rng.normal(size=20)[sample] + 0.1 * rng.normal(size=80)
    ids = tuple(f"s{each}" if named else f"s{each}_{row}" for row, each in enumerate(sample))
    analysis = analyse(together(Study("t", features, outcome, ids)))
    assert analysis.measure.r2(analysis.recommendation.rmse.value) < 0.3
    assert analysis.snr.low < 0.3
    assert analysis.snr.value < 3


def test_a_skewed_outcome_keeps_its_tail():
    for seed in range(20):
        target = anonymous(seed=seed)[0]
        skewed = replace(target, outcome=np.exp((target.outcome - 20) / 1.8))
        assert target_samples(cleaned_from(skewed)) == 30


@pytest.mark.parametrize(
    ("column", "word"),
    [(lambda y: 0 * y + 0.1, "constant"), (lambda y: (3 - 10 * y).round(2), "copy"), (np.exp, "copy")],
)
def test_a_useless_or_leaking_feature_is_left_out(clean, column, word):
    widened = (replace(s, features=np.column_stack([s.features, column(s.outcome / 4)])) for s in anonymous())
    analysis = analyse(together(*widened))
    assert figures(analysis) == pytest.approx(figures(clean), rel=1e-6)
    assert all(member.terms[0].coefficients[-1] == 0 for member in analysis.predictor.members)
    assert word in analysis.notes[0].text


@pytest.mark.parametrize(
    "convert",
    [
        lambda s: replace(s, outcome=s.outcome * 1000),
        lambda s: replace(s, features=s.features / 1000),
        lambda s: replace(s, features=s.features * np.r_[1000, np.ones(39)]),
    ],
)
def test_a_source_in_other_units_is_converted(clean, convert):
    target, source = anonymous()
    analysis = analyse(together(target, convert(source)))
    assert figures(analysis) == pytest.approx(figures(clean), rel=1e-6)
    assert "other units" in analysis.notes[0].text


def test_a_tiny_target_never_gets_more_than_weak_evidence():
    analysis = analyse(together(*anonymous(Setting(features=10, target_size=8, snr=200, ssr=0))))
    assert analysis.recommendation.evidence is Evidence.WEAK
    assert "too small to judge" in analysis.notes[-1].text


def test_a_study_column_of_sample_names_is_refused():
    target, source = anonymous()
    with pytest.raises(InputError, match="limit is 50"):
        analyse(together(target, *(replace(source, name=str(k)) for k in range(51))))


def test_too_many_rows_and_features_are_refused_before_any_work():
    huge = Study("t", np.broadcast_to(0.0, (12_000, 12_000)), np.arange(12_000.0))
    with pytest.raises(InputError, match="at most 10,000"):
        analyse(together(huge))


def test_tall_data_build_no_square_matrix():
    studies = World(Setting(features=8, target_size=6000, source_size=6000), 0).studies()
    tracemalloc.start()
    analysis = analyse(studies)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 8 / 4
    assert analysis.snr.value == pytest.approx(4, rel=0.1)


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(5, 14), st.integers(0, 3), st.sampled_from([0, 1, 1e-9]))
def test_awkward_small_data_give_finite_answers_or_a_refusal(seed, features, size, sources, noise):
    rng = np.random.default_rng(seed)
    coefficients, studies = rng.normal(size=features), []
    for k in range(sources + 1):
        values = rng.integers(rng.choice([2, 50]), size=(rng.integers(3, 20) if k else size, features)) * 1.0
        ids = tuple(map(str, rng.integers(rng.choice([12, 1000]), size=len(values))))
        studies.append(Study(str(k), values, values @ coefficients + noise * rng.normal(size=len(values)), ids))
    try:
        analysis = analyse(together(*studies))
    except InputError:
        return
    assert np.isfinite(figures(analysis)[: len(analysis.strategies) + 3]).all()
    assert np.isfinite(analysis.predictor.predict(studies[0].features)).all()
    assert np.isfinite(analysis.forecast.recommended).all()
