"""What a summary holds and what it does not hide, for its maker to read before saving it."""

from engine.advice.results.preparation import RECIPES
from engine.base.phrases import counted, number, quoted
from engine.data.sources.summary_format import Summary

_OF_A_MODEL = (
    "No row can be rebuilt from it, and it is too simple to give away a sample's own outcome, even to someone who has "
    "every sample's features. A model is still not anonymisation: it shows which features matter, it predicts your "
    "samples' outcomes a little better than other people's, and so it may hint that a sample was in your study."
)
_OF_CROSS_PRODUCTS = (
    "Sending this is equal to handing over the data. Whole rows, with their outcomes, can be worked out from exact "
    "cross-products. Send it only to someone who may see your table."
)
_NO_ROW_CHECKS = (
    "If the recipient's study has some of the same samples, leave those out first. No summary can show that, and the "
    "recipient's errors would look smaller than they are."
)


def contents(summary: Summary, rows: int) -> str:
    """Says what a summary holds. The study had so many `rows` before they were cleaned."""
    features = counted(len(summary.features), "feature")
    held = f"the names, means and exact cross-products of {quoted(summary.outcome)} and {features}"
    if summary.model:
        held = (
            f"a linear model of {quoted(summary.outcome)}: the names of {features}, how they are prepared "
            f"({RECIPES[summary.model.preparation].words}), a blurred coefficient for each, and its "
            "error to two digits"
        )
    if summary.horizon:
        held += f", for the mean time up to {number(summary.horizon, 6)}"
    text = (
        f"The summary of {quoted(summary.study)} holds {held}. It comes from {counted(summary.size, 'sample')}, "
        "and holds none of their ids."
    )
    if rows != summary.size:
        text += (
            f" There were {rows:,} rows before copies and mistyped rows were set aside and repeat measurements "
            "averaged, as in an analysis."
        )
    return text


def cautions(summary: Summary) -> tuple[str, ...]:
    return _OF_A_MODEL if summary.model else _OF_CROSS_PRODUCTS, _NO_ROW_CHECKS
