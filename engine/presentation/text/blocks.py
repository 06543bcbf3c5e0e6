"""The pieces of text that the window, the terminal and the report each set in their own way. All are plain text."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["yes", "no", "unsure", "neither"]


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Literal["title", "heading", "subheading", "body", "muted", "bullet"] = "body"


@dataclass(frozen=True)
class TextTable:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    marked: int | None = None
    """The row that is set in bold."""

    @classmethod
    def of_columns(cls, columns: dict[str, list[str]], marked: int | None = None) -> "TextTable":
        """Returns the table of these columns, without those that are empty."""
        filled = {name: cells for name, cells in columns.items() if any(cells)}
        return cls(tuple(filled), tuple(zip(*filled.values(), strict=True)), marked)


@dataclass(frozen=True)
class Tile:
    question: str
    answer: str
    span: str
    """The answer's interval, in brackets, if it has one."""
    detail: str
    verdict: Verdict | None = None
    """For a tile that says whether to do something."""

    def __str__(self) -> str:
        return f"{self.question} {sentences(self.answer, self.span)}. {self.detail}"


@dataclass(frozen=True)
class Tiles:
    tiles: tuple[Tile, ...]


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))
