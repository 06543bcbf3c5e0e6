"""What the commands share in printing."""

import json
import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from engine.presentation.text.blocks import Paragraph, TextTable, Tiles, sentences

_WIDTH, _INDENT = 100, 23


def print_json(result: dict[str, Any]) -> None:
    """Prints strict JSON, with null for every infinite or undefined number."""
    print(json.dumps(_strict(result), indent=2, allow_nan=False))


def paragraphs(*texts: str) -> str:
    return "\n".join(textwrap.fill(text, _WIDTH) for text in texts if text)


def bullets(texts: Iterable[str]) -> str:
    # An option that is broken at a hyphen could not be copied.
    wrapper = textwrap.TextWrapper(_WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, texts))


def blocks_text(blocks: Iterable[object]) -> str:
    """Returns a report's blocks as the terminal shows them, without the figures."""
    # Tiles and tables stand between blank lines, which they share with their neighbours.
    return re.sub(r"\n{3,}", "\n\n", "\n".join(filter(None, map(_text, blocks)))).strip("\n")


def _text(block: object) -> str:
    match block:
        case Tiles():
            lines = (
                f"{tile.question:<{_INDENT}}{sentences(tile.answer, tile.span)}\n"
                + textwrap.indent(textwrap.fill(tile.detail, _WIDTH - _INDENT), " " * _INDENT)
                for tile in block.tiles
            )
            return "\n".join(["", *lines, ""])
        case Paragraph(text, "title"):
            return f"\n{text}\n{'=' * len(text)}"
        case Paragraph(text, "heading"):
            return f"\n{text}\n{'-' * len(text)}"
        case Paragraph(text, "subheading"):
            return f"\n{paragraphs(f'{text}:')}"
        case Paragraph(text, role):
            return bullets([text]) if role == "bullet" else paragraphs(text)
        case TextTable(header, rows):
            widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
            lines = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in (header, *rows))
            return "\n".join(["", *lines, ""])
    return ""


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
