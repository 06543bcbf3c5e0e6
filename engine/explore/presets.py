"""The ready-made scenarios in resources/presets: ordinary scenario files with a title and a description."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from engine.base.errors import InputError
from engine.explore.scenario_file import from_dict
from engine.theory.scenario import Scenario

DEFAULT = "start"


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    description: str
    scenario: Scenario
    log_error: bool
    """Whether its figures need a logarithmic vertical axis."""


@cache
def presets() -> tuple[Preset, ...]:
    """Returns the presets in the order of their file names, which are a number, a hyphen and the preset's name."""
    found = []
    for file in sorted((files("resources") / "presets").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".json"):
            content = json.loads(file.read_bytes())
            name = file.name.removesuffix(".json").partition("-")[2]
            scenario, log_error = from_dict(content), content.get("log_error", False)
            found.append(Preset(name, content["title"], content["description"], scenario, log_error))
    return tuple(found)


def preset(name: str) -> Preset:
    for candidate in presets():
        if candidate.name == name.strip().lower():
            return candidate
    names = ", ".join(candidate.name for candidate in presets())
    raise InputError(f'There is no preset "{name}". Choose from: {names}.')
