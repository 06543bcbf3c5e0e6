"""The user's own samples. Each mark is named after its study, and carries its samples' ids."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.advice.results.pictures import Pictures, Scores
from engine.advice.results.preparation import RECIPES
from engine.base.arrays import Ints
from engine.presentation.answer.marks import point_size
from engine.presentation.figures.figure import Axis, Curves, Figure, Points
from engine.presentation.figures.style import CHOSEN, GUIDE, Style, study_style
from engine.presentation.text.ranges import percent

_MOST_WAITING = 1000


def _points_of(scores: Scores, rows: Ints, name: str, style: Style, size: float, opacity: float) -> list[Points]:
    x, y, ids = scores.first[rows], scores.second[rows], tuple(scores.ids[row] for row in rows.tolist())
    return [Points(name, x, y, style, size=size, opacity=opacity, labels=ids)] if ids else []


def axes_figure(pictures: Pictures, styles: Mapping[str, Style], chosen: Sequence[str] = ()) -> Figure:
    size = point_size(sum(len(scores.first) for scores in pictures.scores))
    marks = []
    for scores in pictures.scores:
        x, y = scores.first, scores.second
        marks.append(Points(scores.study, x, y, styles[scores.study], size=size, opacity=0.75, labels=scores.ids))
    if marks[0].style is study_style(0):
        # The target is drawn last and larger, so that no source hides it. An empty mark keeps it first in the legend.
        target = replace(marks[0], size=size + 1.5, opacity=0.85)
        marks = [replace(target, x=target.x[:0], y=target.y[:0], labels=()), *marks[1:], target]
    if waiting := pictures.unmeasured:
        is_chosen, step = np.isin(waiting.ids, list(chosen)), 1 + len(waiting.ids) // _MOST_WAITING
        # A study with no outcome at all is drawn already.
        rest = np.flatnonzero(~is_chosen & ~np.isin(waiting.ids, pictures.scores[0].ids))[::step]
        marks += _points_of(waiting, rest, "No outcome yet", GUIDE, size, 0.4)
        marks += _points_of(waiting, np.flatnonzero(is_chosen), "To measure", CHOSEN, size + 4, 0.9)
    across, up = (
        Axis(f"Principal axis {name} ({percent(share)})") for name, share in zip("12", pictures.shares, strict=True)
    )
    return Figure(
        "principal-axes",
        "Where the samples lie",
        across,
        up,
        tuple(marks),
        f"Each point is a sample, or one of an even selection from a large study, with its features prepared this way: "
        f"{RECIPES[pictures.preparation].words}. A study that lies apart differs in its features. It can still help, "
        "if they relate to the outcome as yours do. Each axis gives its share of the features' variance.",
    )


def spectra_figures(pictures: Pictures, styles: Mapping[str, Style]) -> list[Figure]:
    if (wavelengths := pictures.wavelengths) is None:
        return []
    recipe, figures = RECIPES[pictures.preparation], []
    stages = [("spectra", "Spectra as measured", "Value", "Some of each study's spectra, as they were read.")]
    if recipe.steps:
        caption = f"The same spectra, prepared this way: {recipe.words}."
        stages.append(("spectra-prepared", "Spectra as prepared", "Prepared value", caption))
    for prepared, (key, title, label, caption) in enumerate(stages):
        marks = []
        for spectra in pictures.spectra:
            values = spectra.after if prepared else spectra.before
            marks.append(Curves(spectra.study, wavelengths, values, styles[spectra.study], labels=spectra.ids))
        figures.append(Figure(key, title, Axis("Wavelength"), Axis(label), tuple(marks), caption))
    return figures
