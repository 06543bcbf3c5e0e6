"""The command-line options that say which files to read, and how."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

from engine.base.errors import InputError
from engine.base.inputs import DECIMAL_MARKS, SEPARATORS, Input
from engine.data.choices.request import SWITCHES, ImportRequest
from engine.data.choices.roles import ROLES

_ORIENTATIONS = {"rows": False, "columns": True}
_LEADERS = [role.follows for role in ROLES.values() if role.follows]
"""The roles whose option may be repeated, with another role for the further values."""
_HIDDEN = {"use": True, "skip": False}


class Once(argparse.Action):
    """Refuses a second value, which would silently replace the first where the user meant both."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: object, option: str | None = None
    ) -> None:
        if (first := getattr(namespace, self.dest)) not in (None, value):
            raise InputError(f'{option} takes one value, and was given "{first}" and "{value}". Run once for each.')
        setattr(namespace, self.dest, value)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="one table with a study column, or one table a study"
    )
    roles = parser.add_argument_group("columns and studies", "Names match whatever their case and padding.")
    for role in ROLES.values():
        if not role.follows:
            repeats = role.many or role in _LEADERS
            text = role.help + (f', or "" for {role.empty}' if role.empty else "")
            text += " (may be repeated)" if repeats else ""
            roles.add_argument(
                role.option, dest=role.key, action="append" if repeats else Once, metavar=role.takes, help=text
            )
    text = "a sample sheet with the outcome and study columns, joined by id (may be repeated)"
    roles.add_argument("--samples", action="append", default=[], type=Path, metavar="SHEET", help=text)
    text = "a table of feature names and coefficients to use as a source (may be repeated)"
    roles.add_argument("--model", action="append", default=[], type=Path, metavar="TABLE", help=text)
    for switch, text in SWITCHES.items():
        roles.add_argument(f"--{switch.replace('_', '-')}", action="store_true", help=text)
    reading = parser.add_argument_group(
        "reading files",
        "Each is worked out from the file unless it is given. A value applies to every FILE, and a decimal mark, "
        "encoding or --hidden to sample sheets too; write NAME=VALUE to apply it to one file or sample sheet.",
    )
    for option, metavar, text in (
        ("--separator", "NAME", f"{', '.join(SEPARATORS)}, or the character itself"),
        ("--decimal", "NAME", "point or comma"),
        ("--encoding", "NAME", "such as utf-8, utf-16 or cp1252"),
        ("--header-row", "N", "the row of column names, counted from 1; 0 if there is none"),
        ("--samples-in", "WAY", "rows or columns"),
        ("--assays", "COL", 'in a long table, the column that says what each row measures; "" if it is not long'),
        ("--values", "COL", "in a long table, the column of the measurements"),
        ("--sheet", "NAME", "the worksheet; repeat it to take several, each as a study"),
        ("--hidden", "WAY", "use or skip a worksheet's hidden and filtered rows and columns"),
    ):
        reading.add_argument(option, action="append", default=[], metavar=metavar, help=text)


def request_from(arguments: argparse.Namespace) -> ImportRequest:
    def inputs(paths: list[Path]) -> tuple[Input, ...]:
        return tuple(source for path in paths for source in _inputs(path, arguments))

    switches = {key: getattr(arguments, key) for key in SWITCHES}
    request = ImportRequest(
        inputs(arguments.files), inputs(arguments.samples), models=inputs(arguments.model), **switches
    )
    for role in ROLES.values():
        given = getattr(arguments, (role.follows or role).key)
        if given and role.follows:
            given = [name for name in given[1:] if name != given[0]]
        elif given and role in _LEADERS:
            given = given[0]
        request = role.given(request, given)
    if request.more_targets and not all([request.target, *request.more_targets]):
        raise InputError("A study that is only planned cannot be one of several targets. Run once for it.")
    return request


def _inputs(path: Path, arguments: argparse.Namespace) -> list[Input]:
    """Returns the file with its options, once for each worksheet that is asked for."""
    names = {name for file in arguments.files + arguments.samples + arguments.model for name in (str(file), file.name)}

    def values(given: list[str], sheets_too: bool = False) -> list[str]:
        pairs = [text.rpartition("=") for text in given]
        particular = [value for name, _, value in pairs if name in (str(path), path.name)]
        general = [text for text, (name, _, _) in zip(given, pairs, strict=True) if name not in names]
        return particular or (general if sheets_too or path in arguments.files else [])

    def last(given: list[str], convert: Callable[[str], object], *, sheets_too: bool = False) -> object:
        return convert(found[-1]) if (found := values(given, sheets_too)) else None

    source = Input.from_path(path).with_options(
        separator=last(arguments.separator, _separator),
        decimal=last(arguments.decimal, lambda text: _named(text, DECIMAL_MARKS, "--decimal"), sheets_too=True),
        encoding=last(arguments.encoding, str, sheets_too=True),
        header_row=last(arguments.header_row, _row_number),
        samples_in_columns=last(arguments.samples_in, lambda text: _named(text, _ORIENTATIONS, "--samples-in")),
        use_hidden=last(arguments.hidden, lambda text: _named(text, _HIDDEN, "--hidden"), sheets_too=True),
        assays=last(arguments.assays, str),
        values=last(arguments.values, str),
    )
    return [source.with_options(sheet=sheet) for sheet in values(arguments.sheet)] or [source]


def _named(text: str, choices: Mapping[str, object], option: str) -> object:
    if text in choices.values():
        return text
    if text.lower() not in choices:
        raise InputError(f'{option} takes {" or ".join(choices)}, not "{text}".')
    return choices[text.lower()]


def _separator(text: str) -> object:
    if len(text) == 1 and not text.isalnum() and text not in '"\r\n.-+':
        return text
    return _named({"\\t": "tab", "space": "spaces"}.get(text, text), SEPARATORS, "--separator")


def _row_number(text: str) -> int:
    if not text.isdecimal():
        raise InputError(f'--header-row takes a row number, or 0 for none, not "{text}".')
    return int(text)
