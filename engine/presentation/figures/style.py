"""Colours, dashes and symbols. Each strategy and each study keeps one of each everywhere.

The colours stay apart for colour-blind readers. The strategies' are Okabe and Ito's.
Dashes and symbols repeat the difference.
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
CHOSEN = Style("#aa4499", "#e08ad2", symbol="star")
DOTTED_GUIDE = Style("#6b7480", "#9aa4b1", (1, 2))

_BY_STRATEGY = {
    "MEAN_ONLY": Style("#6b7480", "#9aa4b1", (1, 2), "s"),
    "TARGET_ONLY": Style("#d55e00", "#f08a3c", (4, 2), "s"),
    "POOLED": Style("#0072b2", "#56b4e9", (), "o"),
    "POOLED_WITH_SHIFT": Style("#009e73", "#2fc79c", (9, 1.5), "d"),
    "SOURCE_MODEL": Style("#5d4fa8", "#a99df0", (7, 2, 2, 2), "t2"),
    "ENSEMBLE": Style("#b8609a", "#dd94c0", (5, 2, 1, 2), "t1"),
    "SPARSE": Style("#c98a00", "#f0c040", (2, 1.5), "p"),
    "TARGET_INTERPOLATOR": Style("#8c5a36", "#c9a184", (4, 2, 1, 2, 1, 2), "t"),
    "POOLED_INTERPOLATOR": Style("#4a9fd0", "#a5d8f5", (1, 1.5), "h"),
    "SONG_RULE": Style(INK.on_light, INK.on_dark, symbol="star"),
}
STRATEGY_STYLES = {strategy: _BY_STRATEGY.get(strategy.name, INK) for strategy in Strategy}

# On the Answer page, blue always means "with the sources" and orange "your data alone", whatever the strategy.
WITH_SOURCES = STRATEGY_STYLES[Strategy.POOLED]
OWN_DATA = STRATEGY_STYLES[Strategy.TARGET_ONLY]

# After Paul Tol's muted scheme, without its blue, in an order that keeps the first few farthest apart.
_SOURCE_COLOURS = (
    ("#cc6677", "#e8788a"),
    ("#a39a1e", "#e3d35a"),
    ("#117733", "#3fa35c"),
    ("#4b3ab5", "#8a7cf0"),
    ("#882255", "#c05ab0"),
    ("#44aa99", "#7fe0cf"),
    ("#7d7d7d", "#b0b0b0"),
)
_SOURCE_SYMBOLS = ("s", "t1", "d", "t", "p", "star", "t2", "t3")


def study_style(index: int) -> Style:
    """Returns a study's style.

    The target is study 0, and is drawn in ink. The first 56 sources each have their own colour and symbol.
    """
    if index == 0:
        return INK
    colours = _SOURCE_COLOURS[(index - 1) % len(_SOURCE_COLOURS)]
    return Style(*colours, symbol=_SOURCE_SYMBOLS[(index - 1) % len(_SOURCE_SYMBOLS)])
