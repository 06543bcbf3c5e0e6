"""The user's own samples. Each mark is named after its study, and carries its samples' ids."""

from collections.abc import Mapping
from dataclasses import replace

from engine.advice.results.pictures import Pictures
from engine.advice.results.preparation import RECIPES
from engine.presentation.answer.marks import point_size
from engine.presentation.figures.figure import Axis, Curves, Figure, Points
from engine.presentation.figures.style import Style, study_style
from engine.presentation.text.ranges import percent


def axes_figure(pictures: Pictures, styles: Mapping[str, Style]) -> Figure:
    size = point_size(sum(len(each.first) for each in pictures.scores))
    marks = [
        Points(each.study, each.first, each.second, styles[each.study], size=size, opacity=0.75, labels=each.ids)
        for each in pictures.scores
    ]
    if marks[0].style is study_style(0):
        # The target is drawn last and larger, so that no source hides it. An empty mark keeps it first in the legend.
        own = replace(marks[0], size=size + 1.5, opacity=0.85)
        marks = [replace(own, x=own.x[:0], y=own.y[:0], labels=()), *marks[1:], own]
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
        marks = tuple(
            Curves(
                each.study, wavelengths, each.after if prepared else each.before, styles[each.study], labels=each.ids
            )
            for each in pictures.spectra
        )
        figures.append(Figure(key, title, Axis("Wavelength"), Axis(label), marks, caption))
    return figures
