"""An export must say exactly how to reproduce a prediction, so these tests follow its words and nothing else."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter

from engine.advice.analyse import analyse
from engine.advice.results.options import Options
from engine.data.studies import Study
from engine.presentation.coefficients import coefficient_table
from tests import instruments
from tests.known_truth import narrowed, together


def take_step(words, values, settings, letter):
    if "raise negative values to 0" in words:
        values = np.maximum(values, 0)
    if "divide by the sum" in words:
        return values / values.sum()
    if "logarithm" in words:
        return np.log(values + settings[f"Offset {letter}"].to_numpy(float))
    if "subtract the mean" in words:
        return (values - values.mean()) / (values.std() if "standard deviation" in words else 1)
    if found := re.search(r"order (\d) \(window (\d+)", words):
        return savgol_filter(values, int(found[2]), 2, deriv=int(found[1]), mode="nearest")
    knots = settings.filter(like=f"Knot {letter} ").astype(float)
    levels = pd.Series([float(name.split()[-1]) for name in knots])
    curves = (levels.groupby(each).mean() for each in knots.to_numpy())
    return np.array([np.interp(value, curve.index, curve) for value, curve in zip(values, curves, strict=True)])


def by_hand(table, sample):
    *scores, formula = (row[1] for row in table if row[0] == "(how)")
    cells = pd.DataFrame([row for row in table[1:] if row[0] != "(how)"], columns=table[0]).set_index("Feature")
    names = {"exp": np.exp, "max": max, "min": min}
    for line in scores:
        letter, values = line.split()[1].strip(":"), sample.copy()
        if steps := re.search(r"in that order; (.*)\. Then", line):
            settings = cells[cells[f"Place {letter}"] != ""].sort_values(f"Place {letter}")
            for words in steps[1].split("; then "):
                values[settings.index] = take_step(words, values[settings.index].to_numpy(), settings, letter)
        coefficients = cells[f"Coefficient {letter}"]
        names[letter] = coefficients["(intercept)"] + coefficients[values.index] @ values
    return eval(formula.split(" is ")[1].replace("×", "*").replace("−", "-"), names)


@pytest.mark.parametrize(
    ("maker", "prepare", "outcome"),
    [
        (instruments.spectra, "auto", "plain"),
        (instruments.spectra, "derivative2-snv", "skewed"),
        (instruments.counts, "auto", "two values"),
        (instruments.counts, "share-ranks", "plain"),
        (instruments.counts, "log-ratios", "skewed"),
    ],
)
def test_following_the_instructions_gives_the_predictions(maker, prepare, outcome):
    rows, values, names = maker(85)
    scores = (values - values.mean()) / values.std()
    values = {"plain": scores, "skewed": np.exp(scores), "two values": 1.0 * (scores > 0)}[outcome]
    studies = together(Study("target", rows[:80], values[:80]), names=names)
    studies = replace(studies, classes=("no", "yes") if outcome == "two values" else None)
    analysis = analyse(studies, options=Options(prepare=prepare))
    table = coefficient_table(analysis)
    found = [by_hand(table, pd.Series(row, names)) for row in rows[80:]]
    assert np.ptp(found) > 0
    assert found == pytest.approx(analysis.predictor.predict(rows[80:]), rel=1e-6)


def test_fits_on_the_shared_range_and_on_the_whole_spectrum_keep_their_own_instructions():
    rows, values, names = instruments.spectra(105)
    target = Study("target", rows[:20], values[:20])
    source = narrowed(Study("source", rows[20:100], values[20:100]), target, 100)
    analysis = analyse(together(target, source, names=names), options=Options(prepare="snv"))
    assert {way.unshared for way in analysis.shaping.ways} == {0, 20}
    found = [by_hand(coefficient_table(analysis), pd.Series(row, names)) for row in rows[100:]]
    assert found == pytest.approx(analysis.predictor.predict(rows[100:]), rel=1e-6)
