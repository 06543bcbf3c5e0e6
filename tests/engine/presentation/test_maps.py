from dataclasses import replace

import pytest

from engine.advice.results.analysis import Estimate
from engine.presentation.figures.advice_figures import gain_figure
from engine.presentation.figures.figure import Points
from tests.small_lab import lab_project


@pytest.mark.parametrize(
    ("shifts", "expected"),
    [
        ({"a": 0.5, "b": 0.01}, {"b": [0.01], "a": [0.5]}),
        ({"a": 0.1, "b": 1, "c": 0.101}, {"a, c": [0.1, 0.101], "b": [1]}),
        ({"a": 1e-5, "b": 1e-4}, {"a, b": [0.002, 0.002]}),
        (dict.fromkeys("abcdefg", 0.1), {"Your sources": [0.1] * 7}),
    ],
)
def test_no_source_is_hidden_under_another(shifts, expected):
    analysis = lab_project().analysis
    model = analysis.sources[0]
    sources = tuple(
        replace(model, study=replace(model.study, name=name), ssr=Estimate(ssr, ssr / 2, ssr * 2))
        for name, ssr in shifts.items()
    )
    marks = gain_figure(replace(analysis, sources=sources)).marks
    assert {mark.name: mark.y.tolist() for mark in marks if isinstance(mark, Points)} == expected
