"""Names that are written on a plot stay in it, off its curves and off each other."""

from itertools import combinations

import numpy as np
import pytest

from engine.presentation.figures.figure import Axis, Figure, Line, Points, Rule
from engine.presentation.figures.labels import Frame, place_labels
from engine.presentation.figures.layers import legend_entries
from engine.presentation.figures.spans import fit_spans
from engine.presentation.figures.style import INK, OWN_DATA, WITH_SOURCES

SIZES = np.geomspace(30, 600, 30)


def placed(figure, width=420, height=260):
    frame = Frame(*fit_spans(figure), width, height, lambda text: 7 * len(text), 15)
    return frame, place_labels(figure, frame)


@pytest.mark.parametrize("gap", [0, 0.02, 0.3, -0.3])
def test_each_name_is_clear_of_the_rest_and_nearest_to_its_own_curve(gap):
    upper = 0.9 - 2 / np.sqrt(SIZES)
    lines = [
        Line("With the sources", SIZES, upper, WITH_SOURCES, labelled=True),
        Line("Your data alone", SIZES, upper - gap * 30 / SIZES, OWN_DATA, labelled=True),
    ]
    today = Points("Today: 50", SIZES[5:6], upper[5:6], INK, labelled=True)
    marks = (*lines, today, Rule("Goal", 0.85, vertical=False, labelled=True))
    figure = Figure("plan", "Plan", Axis("Samples", log=True), Axis("R²"), marks, note="A note\non two lines")
    frame, labels = placed(figure)
    assert (len(labels), legend_entries(marks)) == (5, {})
    assert not any(first.overlaps(second) for first, second in combinations(labels, 2))
    for label in labels:
        assert label.width / 2 <= label.x <= frame.width - label.width / 2
        assert label.height / 2 <= label.y <= frame.height - label.height / 2
        distances = {line.name: label.distances(frame.along(line)).min() for line in lines}
        assert min(distances.values()) > 0
        assert distances.get(label.lines[0], 0) <= min(distances.values())


def test_a_curve_that_is_out_of_view_gets_no_name():
    line = Line("Far off", SIZES, np.full(30, 9.0), INK, labelled=True)
    assert placed(Figure("plan", "Plan", Axis("x"), Axis("y", limits=(0, 1)), (line,)))[1] == []
