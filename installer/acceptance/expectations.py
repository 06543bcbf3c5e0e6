"""The comparisons that the checks make."""

import math
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from installer.shell import Failure

T = TypeVar("T")

_PATIENCE_SECONDS = 120
# Each system has its own build of OpenBLAS and its own maths library, so the last digits differ.
_TOLERANCE = 1e-6


def expect(condition: object, fault: str) -> None:
    if not condition:
        raise Failure(fault)


def expect_equal(actual: object, expected: object, what: str) -> None:
    expect(actual == expected, f"{what}: found {actual!r}, not {expected!r}.")


def eventually(attempt: Callable[[], T | None], fault: str) -> T:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := attempt()):
        expect(time.monotonic() < deadline, fault)
        time.sleep(1)
    return result


def differences(actual: object, expected: object, where: str = "") -> Iterator[str]:
    """Yields the places where two JSON documents disagree."""
    if isinstance(actual, dict) and isinstance(expected, dict) and actual.keys() == expected.keys():
        for key in expected:
            yield from differences(actual[key], expected[key], f"{where}.{key}")
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        for index, item in enumerate(expected):
            yield from differences(actual[index], item, f"{where}[{index}]")
    elif actual != expected and not _close(actual, expected):
        yield f"{where}: {actual!r}, not {expected!r}"


def _close(a: object, b: object) -> bool:
    return isinstance(a, float) and isinstance(b, float) and math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=1e-12)


def says(text: str, passage: str) -> bool:
    """Says whether `text`, read off a page or a screen with the odd mistake, has nearly all the words of `passage`."""
    found, wanted = (set(re.findall(r"[a-z]{3,}", words.lower())) for words in (text, passage))
    return len(found & wanted) >= 0.8 * len(wanted) > 0


def listing(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def expect_listing(folder: Path, expected: set[str]) -> None:
    found = listing(folder)
    extra, missing = sorted(found - expected), sorted(expected - found)
    expect(not extra and not missing, f"{folder} should not hold {extra[:10]}, and lacks {missing[:10]}.")
