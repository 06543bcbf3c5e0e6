"""Scenarios as JSON. A file written by any release must open in every later one.

So a field is only ever added, with a default that keeps the old meaning. Any other change needs a new
version, and code here that converts the old ones.
"""

import json
from dataclasses import MISSING, asdict, fields, is_dataclass
from enum import StrEnum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from engine.base.atomic import write_bytes
from engine.base.errors import InputError
from engine.theory.scenario import Scenario

FORMAT = "poolwise-scenario"
VERSION = 1
_NOTES = ("title", "description", "log_error")
_KINDS = {int: "a whole number", float: "a number", bool: "true or false", NoneType: "null"}


def to_dict(scenario: Scenario) -> dict[str, Any]:
    """Plain dicts, lists, text and finite numbers, with every field written out."""
    return {"format": FORMAT, "version": VERSION, **json.loads(json.dumps(asdict(scenario), allow_nan=False))}


def from_dict(content: object) -> Scenario:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'This is not a Poolwise scenario: it lacks "format": "{FORMAT}".')
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f'The scenario needs a "version", such as {VERSION}.')
    if version > VERSION:
        raise InputError(f"The scenario has format version {version}, from a newer Poolwise. Update to open it.")
    return _convert({k: v for k, v in content.items() if k not in ("format", "version", *_NOTES)}, Scenario, "scenario")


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


def _convert(value: Any, kind: Any, where: str) -> Any:
    """`value` as the annotated type `kind`, or an `InputError` that says where it is wrong."""
    for option in get_args(kind) if isinstance(kind, UnionType) else (kind,):
        if get_origin(option) is tuple:
            if isinstance(value, list):
                return tuple(_convert(item, get_args(option)[0], f"{where}[{i}]") for i, item in enumerate(value))
        elif is_dataclass(option):
            if isinstance(value, dict):
                return _convert_fields(value, option, where)
        elif issubclass(option, StrEnum):
            if value in list(option):
                return option(value)
        elif type(value) is option or (option is float and type(value) is int):
            return value
        elif option is int and type(value) is float and value.is_integer():
            return int(value)
    raise InputError(f"{where} must be {_describe(kind)}, not {json.dumps(value)[:40]}.")


def _convert_fields(content: dict[str, Any], kind: Any, where: str) -> Any:
    known = {field.name: field for field in fields(kind)}
    for name in content:
        if name not in known:
            raise InputError(f'{where} has an unknown field "{name}". Its fields are: {", ".join(known)}.')
    for name, field in known.items():
        if field.default is MISSING and name not in content:
            raise InputError(f'{where} lacks "{name}".')
    return kind(**{name: _convert(value, known[name].type, f"{where}.{name}") for name, value in content.items()})


def _describe(kind: Any) -> str:
    if isinstance(kind, UnionType):
        return " or ".join(_describe(option) for option in get_args(kind))
    if get_origin(kind) is tuple:
        return "a list"
    if issubclass(kind, StrEnum):
        return " or ".join(f'"{member}"' for member in kind)
    return _KINDS.get(kind, "an object")
