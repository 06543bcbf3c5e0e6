"""How figures are exported. It imports no Qt, so that a command can check its options first."""

from dataclasses import dataclass

from engine.base.csv_output import POINT, CsvStyle
from engine.base.errors import InputError

PICTURE_KINDS = ("png", "svg", "pdf")
EVERY_KIND = (*PICTURE_KINDS, "csv")
WIDTHS_MM = (70, 250)
RESOLUTIONS = (300, 1200)


@dataclass(frozen=True)
class FigureOptions:
    width_mm: float = 85
    dpi: int = 600
    titled: bool = True
    csv: CsvStyle = POINT

    def __post_init__(self) -> None:
        if not WIDTHS_MM[0] <= self.width_mm <= WIDTHS_MM[1]:
            raise InputError(f"A figure's width must be from {WIDTHS_MM[0]} to {WIDTHS_MM[1]} mm.")
        if not RESOLUTIONS[0] <= self.dpi <= RESOLUTIONS[1]:
            raise InputError(f"A figure's resolution must be from {RESOLUTIONS[0]} to {RESOLUTIONS[1]} dpi.")
