from dataclasses import replace

import pytest

from engine.advice.results.estimate import Estimate
from engine.presentation.answer.source_figures import gain_map_figure
from engine.presentation.figures.figure import Points
from tests.small_lab import lab_project


@pytest.mark.parametrize(
    ("shifts", "hidden"),
    [({"a": 0.5, "b": 0.01}, ""), ({"a": 0.1, "b": 1, "c": 0.101}, "a"), ({"a": 1e-5, "b": 1e-4}, "a")],
)
def test_a_source_shows_from_under_another(shifts, hidden):
    analysis = lab_project().analysis
    model = analysis.sources[0]
    sources = tuple(
        replace(model, study=replace(model.study, name=name), ssr=Estimate(ssr, ssr / 2, ssr * 2))
        for name, ssr in shifts.items()
    )
    marks = gain_map_figure(replace(analysis, sources=sources)).marks
    sizes = {mark.name: mark.size for mark in marks if isinstance(mark, Points)}
    assert set(sizes) == set(shifts)
    assert {name for name, size in sizes.items() if size > min(sizes.values())} == set(hidden)
