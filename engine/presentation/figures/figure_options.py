"""How figures are exported. It imports no Qt, so that a command can check its options first."""

from dataclasses import dataclass

from engine.base.csv_output import POINT, CsvStyle
from engine.base.errors import InputError

PICTURE_KINDS = ("png", "svg", "pdf")
EVERY_KIND = (*PICTURE_KINDS, "csv")
WIDTHS_MM = (70, 250)
RESOLUTIONS = (300, 1200)
_ENLARGED_FROM_MM = 125


@dataclass(frozen=True)
class FigureOptions:
    width_mm: float = 85
    dpi: int = 600
    titled: bool = True
    csv: CsvStyle = POINT
    large_type: bool = False
    """Whether a wide figure is a small one enlarged, with its type and its lines, so that a room can read it."""

    def __post_init__(self) -> None:
        if not WIDTHS_MM[0] <= self.width_mm <= WIDTHS_MM[1]:
            raise InputError(f"A figure's width must be from {WIDTHS_MM[0]} to {WIDTHS_MM[1]} mm.")
        if not RESOLUTIONS[0] <= self.dpi <= RESOLUTIONS[1]:
            raise InputError(f"A figure's resolution must be from {RESOLUTIONS[0]} to {RESOLUTIONS[1]} dpi.")

    @property
    def zoom(self) -> float:
        return max(self.width_mm / _ENLARGED_FROM_MM, 1) if self.large_type else 1


PRESETS = {
    "document": FigureOptions(),
    "journal": FigureOptions(titled=False),
    "slide": FigureOptions(width_mm=250, dpi=300, large_type=True),
}
"""What a figure may be for. The first is the default."""
