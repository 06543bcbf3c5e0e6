"""The simulated studies that ship with the program."""

from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest


@dataclass(frozen=True)
class Example:
    title: str
    story: str
    file: str
    outcome: str = "protein"
    more_outcomes: tuple[str, ...] = ()

    @property
    def request(self) -> ImportRequest:
        path = Path(str(files("resources") / "examples" / self.file))
        given = (Input.from_path(path),)
        request = ImportRequest(given, outcome=self.outcome, study="study", target="Our lab", id="sample")
        return replace(request, more_outcomes=self.more_outcomes)


EXAMPLES = (
    Example(
        "Pooling helps", "Simulated: a partner lab whose effects are close to ours.", "simulated-pooling-helps.csv"
    ),
    Example("Pooling hurts", "Simulated: another species, with unrelated effects.", "simulated-pooling-hurts.csv"),
    Example(
        "Mixed sources", "Simulated: two good sources, one unrelated, one very noisy.", "simulated-mixed-sources.csv"
    ),
    Example("Raw spectra", "Simulated: near-infrared spectra from two instruments.", "simulated-spectra.csv"),
    Example(
        "Cases and controls",
        "Simulated: raw counts of gut microbes in three cohorts.",
        "simulated-case-control-counts.csv",
        "diagnosis",
    ),
    Example(
        "Clinical table", "Simulated: numbers, words and gaps from three hospitals.", "simulated-clinical.csv", "dose"
    ),
    Example(
        "Samples to choose",
        "Simulated: 260 genotyped lines, of which 60 have been grown.",
        "simulated-lines.csv",
        "yield",
    ),
    Example(
        "Three outcomes",
        "Simulated: protein, oil and moisture of grain, from spectra.",
        "simulated-grain.csv",
        more_outcomes=("oil", "moisture"),
    ),
)
