"""What the commands share in printing."""

import json
import math
import textwrap
from collections.abc import Iterable
from typing import Any

_WIDTH = 100


def print_json(result: dict[str, Any]) -> None:
    """Strict JSON, with null for every infinite or undefined number."""
    print(json.dumps(_strict(result), indent=2, allow_nan=False))


def paragraphs(*texts: str) -> str:
    return "\n".join(textwrap.fill(text, _WIDTH) for text in texts if text)


def bullets(texts: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(text, _WIDTH, initial_indent="- ", subsequent_indent="  ") for text in texts)


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
