"""Scenarios as JSON. A file written by any release must open in every later one.

So a field is only ever added, with a default that keeps the old meaning. A scenario is written in the earliest version
that holds it, so that older releases open what they can.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from enum import EnumType
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from cattrs import BaseValidationError, Converter, ForbiddenExtraKeysError, transform_error

from engine.base.atomic import write_bytes
from engine.base.errors import InputError
from engine.theory.parameters import Parameter
from engine.theory.scenario import SIMULATED_ONLY, Scenario, Tuning

FORMAT = "poolwise-scenario"
VERSION = 3
_ADDED: dict[int, dict[str, object]] = {
    2: {"origin": None, "name": ""},
    3: dict.fromkeys(("signal_shares", "shift_shares", "ensemble_weights", "ensemble_penalties", "budget"))
    | {"scale": [], "error_name": "RMSE"},
}
"""The fields that each version brought, with their defaults."""
_NEW_NAMES = {3: {*SIMULATED_ONLY, Parameter.FEATURES_PER_SAMPLE}}
_NOTES = ("format", "version", "title", "description", "log_error")
_KINDS = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    tuple: "a list",
    NoneType: "null",
}


def _unchanged(value: Any, kind: Any) -> object:
    """Accepts only a value of the right kind. cattrs alone would read "5" or true as a number, and 2.5 as 2."""
    if type(value) is kind or (type(value) in (int, float) and (kind is float or (kind is int and value % 1 == 0))):
        return int(value) if kind is int else value
    if isinstance(kind, EnumType):
        return kind(value)
    raise TypeError


def _penalty(value: Any, _: Any) -> object:
    return Tuning(value) if type(value) is str else _unchanged(value, float)


_CONVERTER = Converter(forbid_extra_keys=True)
for _kind in (int, float, bool, str):
    _CONVERTER.register_structure_hook(_kind, _unchanged)
_CONVERTER.register_structure_hook(float | Tuning, _penalty)


def to_dict(scenario: Scenario) -> dict[str, Any]:
    """Returns plain dicts, lists, text and finite numbers, with every field of its version written out."""
    content = json.loads(json.dumps(asdict(scenario), allow_nan=False))
    parts = [content, *content["sources"], content["origin"] or {}]
    names = {*scenario.strategies, *(sweep.parameter for sweep in (scenario.sweep, scenario.compare) if sweep)}
    version = VERSION
    while version > 1 and not names & _NEW_NAMES.get(version, set()):
        added = [(part, key) for part in parts for key in part.keys() & _ADDED[version]]
        if any(part[key] != _ADDED[version][key] for part, key in added):
            break
        for part, key in added:
            del part[key]
        version -= 1
    return {"format": FORMAT, "version": version, **content}


def from_dict(content: object) -> Scenario:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'This is not a Poolwise scenario: it lacks "format": "{FORMAT}".')
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f'The scenario needs a "version", such as {VERSION}.')
    if version > VERSION:
        raise InputError(f"The scenario has format version {version}, from a newer Poolwise. Update to open it.")
    try:
        return _CONVERTER.structure({key: value for key, value in content.items() if key not in _NOTES}, Scenario)
    except BaseValidationError as error:
        problem, _, place = transform_error(error, "scenario", _problem)[0].rpartition(" @ ")
        raise InputError(f"{place} {problem}") from None


def pins_to_data(pins: Sequence[Scenario]) -> list[dict[str, Any]]:
    return list(map(to_dict, pins))


def pins_from_data(content: object) -> tuple[Scenario, ...]:
    """Reads the pinned scenarios. A project from before pins were saved has None, which gives no pins."""
    if not isinstance(content, list | None):
        raise InputError("The pinned curves must be a list of scenarios.")
    return tuple(map(from_dict, content or ()))


def read_scenario(path: Path) -> Scenario:
    try:
        return from_dict(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from error
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def write_scenario(scenario: Scenario, path: Path) -> None:
    write_bytes(path, f"{json.dumps(to_dict(scenario), indent=2)}\n".encode())


def _problem(error: BaseException, kind: Any) -> str:
    if isinstance(error, ForbiddenExtraKeysError):
        fields = ", ".join(error.cl.__annotations__)
        return f'has an unknown field "{min(error.extra_fields)}". Its fields are: {fields}.'
    if isinstance(error, KeyError):
        return "is missing."
    if isinstance(error, InputError):
        return f"is not valid. {error}"
    return f"must be {_describe(kind)}."


def _describe(kind: Any) -> str:
    if isinstance(kind, UnionType):
        return " or ".join(map(_describe, get_args(kind)))
    if isinstance(kind, EnumType):
        return " or ".join(f'"{member}"' for member in kind)  # type: ignore[var-annotated]
    return _KINDS.get(get_origin(kind) or kind, "an object")
