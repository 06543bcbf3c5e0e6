import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.explore.presets import preset, presets
from engine.explore.scenario_file import from_dict, read_scenario, to_dict, write_scenario
from engine.theory.parameters import Parameter
from engine.theory.scenario import Distribution, Scenario, Source, Sweep, Tuning

# Files as version 1 wrote them. Users have such files, so these two may never change.
LEAST = {"format": "poolwise-scenario", "version": 1, "features": 600, "target_size": 100, "snr": 5,
         "sources": [{"size": 200, "ssr": 0.2}]}  # fmt: skip
LEAST_IN_FULL = LEAST | {
    "sources": [{"size": 200, "ssr": 0.2, "noise": 1, "mean": 0, "variances": None}],
    "penalty": 0, "source_weight": 1, "equal_ensemble_weights": False, "random_partition": False,
    "shift_angle": 90, "shift_signal_angle": 90, "band_shares": [1], "target_variances": [1], "test_variances": None,
    "target_mean": 0, "mean_angle": 90, "signal_mean_angle": None, "distribution": "gaussian",
    "strategies": ["target_only", "pooled", "ensemble"], "sweep": None, "compare": None, "replicates": 0, "seed": 0,
}  # fmt: skip


def test_version_1_keeps_its_fields_and_defaults():
    assert from_dict(LEAST) == from_dict(LEAST_IN_FULL) == Scenario(600, 100, 5, (Source(200, 0.2),))


def test_a_scenario_with_no_origin_is_still_written_as_version_1():
    assert to_dict(from_dict(LEAST)) == LEAST_IN_FULL


def test_every_field_survives_a_file(tmp_path):
    scenario = Scenario(
        50, 7, 0.1 + 0.2, (Source(3, 1, 2, 3, (1, 2)), Source(0, 0)), Tuning.LEAVE_ONE_OUT, None, True, True, 10, 20,
        (1, 3), (2, 1e-9), (4, 5), 1, 30, 40, Distribution.GENOTYPE, (Strategy.POOLED_WITH_SHIFT,),
        Sweep(Parameter.SNR, (1, 2.5)), Sweep(Parameter.MEAN_ANGLE, (30, 60)), 9, 8,
    )  # fmt: skip
    write_scenario(scenario, tmp_path / "s.json")
    assert read_scenario(tmp_path / "s.json") == scenario
    assert read_scenario(tmp_path / "s.json").penalty is Tuning.LEAVE_ONE_OUT
    assert json.loads((tmp_path / "s.json").read_text()) == to_dict(scenario)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a Poolwise scenario"),
        ({"version": 4}, "newer Poolwise"),
        ({"version": "1"}, 'needs a "version"'),
        ({"featurs": 3}, 'unknown field "featurs"'),
        ({"features": 2.5}, "features must be a whole number"),
        ({"features": True}, "features must be a whole number"),
        ({"snr": float("nan")}, "SNR must be a number from 0"),
        ({"snr": 10**400}, "SNR must be a number from 0"),
        ({"penalty": "auto"}, 'a number or "best" or "leave_one_out"'),
        ({"sources": []}, "give one of size 0"),
        ({"sources": [{"size": 1}]}, r"sources\[0\]\.ssr is missing"),
        ({"sources": [{"size": -1, "ssr": 0}]}, "source's size"),
        ({"sources": [{"size": 1, "ssr": 0}] * 3, "shift_angle": 150}, "The most is 120°"),
        ({"target_variances": [1, 2]}, "one variance for each"),
        ({"target_variances": [0]}, "a variance above 0"),
        ({"band_shares": [1, 1], "target_variances": [1, 0], "target_mean": 1}, "Set the means to 0"),
        (
            {
                "band_shares": [1, 1],
                "target_variances": [1, 1],
                "sources": [{"size": 1, "ssr": 0, "variances": [1, 0]}],
            },
            "or in none",
        ),
        ({"strategies": ["source_model"]}, "Choose at least one"),
        ({"sweep": {"parameter": "snr", "values": [2, 1]}}, "must rise"),
        ({"sweep": {"parameter": "mean_angle", "values": [1]}}, "can vary one of"),
        ({key: {"parameter": "snr", "values": [1]} for key in ("sweep", "compare")}, "both swept and compared"),
    ],
)
def test_bad_content_is_named(change, message):
    with pytest.raises(InputError, match=message):
        from_dict(LEAST | change)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["size", "ssr", "values"]), inner),
    max_leaves=4,
)


@given(json_values)
def test_any_value_in_any_field_is_kept_or_refused(value):
    for name in LEAST_IN_FULL:
        try:
            scenario = from_dict(LEAST | {name: value})
        except InputError:
            continue
        assert to_dict(scenario)[name] == value or name == "sources"


@pytest.mark.parametrize("content", [b"", b"{", b"\xff\x00\xfe", b"[1]", b"[" * 100_000])
def test_a_file_that_is_no_scenario_is_named(tmp_path, content):
    (tmp_path / "odd.json").write_bytes(content)
    with pytest.raises(InputError, match=r"odd\.json"):
        read_scenario(tmp_path / "odd.json")


@given(st.lists(st.integers(0, 500), min_size=1, max_size=20))
def test_source_rows_are_shared_out_whole_and_never_taken_back(sizes):
    scenario = Scenario(10, 1, 1, tuple(Source(size, 0) for size in sizes))
    shared = scenario.source_sizes(np.arange(sum(sizes) + 50))
    assert (shared.sum(1) == np.arange(len(shared))).all()
    assert (np.diff(shared, axis=0) >= 0).all()
    assert list(shared[sum(sizes)]) == sizes


def test_sources_keep_the_proportions_of_their_shifts():
    scenario = Scenario(10, 1, 1, (Source(5, 0.1), Source(50, 0.3))).with_value(Parameter.SSR, 1)
    assert [source.ssr for source in scenario.sources] == pytest.approx([0.5, 1.5])


def test_presets_are_distinct_and_ready_to_draw():
    assert len({each.name for each in presets()}) == len({each.scenario for each in presets()}) == len(presets())
    assert all(each.scenario.sweep and each.scenario.replicates for each in presets())
    assert replace(preset(" Song-1B").scenario, compare=None).snr == 5
    with pytest.raises(InputError, match="song-1a"):
        preset("song")
