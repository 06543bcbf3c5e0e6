"""What the commands share in printing."""

import json
import math
from typing import Any


def print_json(result: dict[str, Any]) -> None:
    """Strict JSON, with null for every infinite or undefined number."""
    print(json.dumps(_strict(result), indent=2, allow_nan=False))


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
