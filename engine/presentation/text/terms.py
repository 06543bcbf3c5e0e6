"""What each term means, for the tooltips, the glossary and the report."""

import re

TERMS = {
    "Target": "Your own study: the one whose new samples you want to predict.",
    "Source": "Another study, site, instrument or batch, with the same features and outcome.",
    "Outcome": "The number, the class or the time that you want to predict.",
    "Event": "The one of an outcome's two values whose probability is predicted.",
    "Feature": "A measurement to predict from, such as a wavelength, a marker or a gene.",
    "Covariate": "A column such as age or sex, which enters the model with no penalty.",
    "Group": "Rows that belong together, such as a cage or a person, and so are held out together.",
    "Pooling": "Fitting one model to your samples and the sources' together.",
    "Ridge regression": "A linear fit whose coefficients are held small by a penalty, so it copes with many features.",
    "Lasso": "A linear fit whose penalty sets most coefficients to zero.",
    "Held-out sample": "A sample that is hidden from a model, so that predicting it is a fair test.",
    "90% interval": "A range that should hold the true value about nine times in ten.",
    "95% interval": "A range that should hold the true value about 19 times in 20.",
    "SNR": "Signal-to-noise ratio: the variance in your outcome that the features explain, over the rest.",
    "SSR": "Shift-to-signal ratio: how far a source's effects are from yours, where 0 is the same and 2 is unrelated.",
    "RMSE": "Root mean squared error: the typical size of a prediction's error, in the outcome's units.",
    "R²": "The share of the outcome's variance that the model predicts in new samples. Below 0 it is given as 0.",
    "r": "The correlation of predicted and observed in new samples, which is the root of R².",
    "AUC": "The chance that a sample with the event is ranked above one without, where 0.5 is guessing.",
    "Harrell's C": "The chance that two samples' events are predicted in the right order, where 0.5 is guessing.",
    "Pseudo-value": "A number that stands in for a time, whether or not follow-up ended before the event.",
    "Horizon": "The time up to which the mean time without the event is predicted.",
    "Brier score": "The mean squared error of the predicted probabilities, whose root is the error that plans lower.",
    "Worth": "How many more samples of your own would lower the error as much as this source does alone.",
    "Fall in error": "The share by which the RMSE, or the root of the Brier score, should fall from today's.",
    "Worthwhile": "Worth the samples that it takes. 1% less error counts as 1% better, and so does 0.01 more r.",
    "Riley's rules": "The least size for a regression with few features, by the criteria of Riley and others (2020).",
    "Censored": "Of a sample whose follow-up ends before its event, so that its time is known only to be longer.",
    "Chance": "The probability of reaching the goal with that many samples, given all that is still uncertain.",
    "Evidence": "The chance that the advice beats the choice it rejects: strong from 95%, moderate from 80%.",
    "SNV": "Standard normal variate: each spectrum is centred and scaled by itself, which removes scatter.",
    "Derivative": "The smoothed slope or curvature of a spectrum, which removes a drifting baseline.",
    "Log-ratio": "The logarithm of a feature's share, less the mean of those logarithms in the same sample.",
    "Principal axis": "One of the directions along which the samples' features differ most.",
    "Bias": "The mean of predicted less observed.",
    "Slope": "Of observed on predicted, which is 1 when predictions are neither too bold nor too timid.",
    "Calibration slope": "It is 1 if predictions spread as far as they should, and less if they are too bold.",
    "SEP": "Standard error of prediction: the spread of the errors once the bias is taken off.",
    "RMSECV": "The RMSE of your own samples, each predicted by a model that never saw it.",
    "RMSEP": "The RMSE of independent new samples. Its square is the bias squared plus (n − 1)/n of the SEP squared.",
    "Standard": "A sample that was scanned on two instruments, and so shows how they differ.",
    "Reliability": "The R² to expect among samples that lie as far from the model's own as this one.",
    "RPD": "The outcome's standard deviation over the SEP.",
    "Interpolator": "The fit with no penalty that passes through every sample, with the smallest coefficients.",
    "Debiased Lasso": "The estimator of SNR and SSR that Song, Bhattacharya and Sur publish.",
}

_EVERYDAY = ("Target", "Source", "Outcome", "Feature", "Worth", "Chance", "Group", "Fall in error", "Standard", "Event")
"""In a sentence these need no note. They get one where they head a column."""


_SHORT = {
    "r": r"(?<![\w'])r(?![\w²])|\b[Cc]orrelation\b",
    "Harrell's C": r"Harrell's C|(?:^|(?<=, )|(?<=[ae]s )|(?<=a )|(?<=know ))C(?= |$)",
}
"""The terms that are also written in another way."""


def _pattern(term: str) -> str:
    if term in _SHORT:
        return _SHORT[term]
    return rf"^{term}s?\b" if term in _EVERYDAY else rf"(?i)\b{re.escape(term)}s?(?!\w)"


def places_of_terms(text: str) -> dict[str, tuple[int, int]]:
    """Returns where each term of the text first starts and ends."""
    found = {term: re.search(_pattern(term), text) for term in TERMS}
    places = {term: match.span() for term, match in found.items() if match}

    def is_part_of_another(start: int, stop: int) -> bool:
        return any(first < start and stop <= last for first, last in places.values())

    return {term: place for term, place in places.items() if not is_part_of_another(*place)}


def terms_in(text: str) -> list[str]:
    return list(places_of_terms(text))


def meanings(text: str) -> str:
    """Returns a line for each term in the text."""
    return "\n".join(f"{term} – {TERMS[term]}" for term in terms_in(text))
