"""The ways to fit a model for the target. The values are the names used in JSON."""

from enum import StrEnum


class Strategy(StrEnum):
    MEAN_ONLY = "mean_only"
    TARGET_ONLY = "target_only"
    POOLED = "pooled"
    POOLED_WITH_SHIFT = "pooled_with_shift"
    ENSEMBLE = "ensemble"
    SPARSE = "sparse"
    SOURCE_MODEL = "source_model"
    TARGET_INTERPOLATOR = "target_interpolator"
    POOLED_INTERPOLATOR = "pooled_interpolator"
    SONG_RULE = "song_rule"

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]


_WORDS = {
    Strategy.MEAN_ONLY: ("Average only", "Ignores the features: your study's average, adjusted for any covariates."),
    Strategy.TARGET_ONLY: ("Your data alone", "Ridge regression on your own study."),
    Strategy.POOLED: ("Pooled", "One ridge regression on all studies, each with its own intercept."),
    Strategy.POOLED_WITH_SHIFT: (
        "Pooled, shift corrected",
        "Borrows from each source only as far as its relation to the outcome matches yours.",
    ),
    Strategy.ENSEMBLE: ("Ensemble", "A weighted average of ridge regressions fitted to each study separately."),
    Strategy.SPARSE: ("Few features (Lasso)", "A Lasso on the pooled rows, then a Lasso correction on your own."),
    Strategy.SOURCE_MODEL: ("Sources' model", "The sources' own model, with only its offset refitted to your study."),
    Strategy.TARGET_INTERPOLATOR: ("Interpolator, your data", "The minimum-norm fit with no penalty, on your study."),
    Strategy.POOLED_INTERPOLATOR: ("Interpolator, pooled", "The minimum-norm fit with no penalty, on all studies."),
    Strategy.SONG_RULE: (
        "Song's rule",
        "On the Explore page: estimates the SNR and SSR in each data set, and pools if they promise a lower error.",
    ),
}
