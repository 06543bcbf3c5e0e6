"""Colours, dashes and symbols. Each strategy keeps one of each everywhere.

The colours are Okabe and Ito's, which stay apart for colour-blind readers; dashes and symbols repeat the difference.
"""

from dataclasses import dataclass

from engine.base.strategies import Strategy


@dataclass(frozen=True)
class Style:
    on_light: str
    on_dark: str
    dashes: tuple[float, ...] = ()
    """Lengths of dash and gap, in line widths. Empty is solid."""
    symbol: str = "o"

    def colour(self, dark: bool) -> str:
        return self.on_dark if dark else self.on_light


INK = Style("#1f2933", "#e8ecf1")
GUIDE = Style("#6b7480", "#9aa4b1", (4, 3))
DOTTED_GUIDE = Style("#6b7480", "#9aa4b1", (1, 2))

STRATEGY_STYLES = {
    Strategy.MEAN_ONLY: Style("#6b7480", "#9aa4b1", (1, 2), "s"),
    Strategy.TARGET_ONLY: Style("#d55e00", "#f08a3c", (4, 2), "s"),
    Strategy.POOLED: Style("#0072b2", "#56b4e9", (), "o"),
    Strategy.POOLED_WITH_SHIFT: Style("#009e73", "#2fc79c", (9, 1.5), "d"),
    Strategy.ENSEMBLE: Style("#b8609a", "#dd94c0", (5, 2, 1, 2), "t1"),
    Strategy.SPARSE: Style("#c98a00", "#f0c040", (2, 1.5), "p"),
    Strategy.TARGET_INTERPOLATOR: Style("#8c5a36", "#c9a184", (4, 2, 1, 2, 1, 2), "t"),
    Strategy.POOLED_INTERPOLATOR: Style("#4a9fd0", "#a5d8f5", (1, 1.5), "h"),
}
