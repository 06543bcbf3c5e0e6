"""The features that matter most to the model in use, and how its prediction changes with each."""

import numpy as np

from engine.advice.clean import Cleaned
from engine.advice.results.kernel import GaussianKernel
from engine.advice.results.pictures import Effects, Response
from engine.advice.results.predictor import Member, Predictor, Term
from engine.advice.results.preparation import FeatureKind
from engine.advice.selection import Selection
from engine.base.arrays import Floats
from engine.data.columns.coding import Feature
from engine.data.columns.column import Kind

_LEADING, _ROWS_FOR_SLOPES, _LEAST_ROWS, _MOST_ROWS, _MOST_CELLS = 12, 240, 4, 16, 100_000
_CENTILES = np.linspace(0.05, 0.95, 9)


def effects(cleaned: Cleaned, predictor: Predictor) -> Effects | None:
    """Returns the leading features with their responses or, for spectra, the slope at every wavelength."""
    some = cleaned.selections[0].thinned(_ROWS_FOR_SLOPES)
    lead, *others = predictor.members
    lead_slopes = _slopes(lead, some)
    if not lead_slopes.any():
        return None
    if cleaned.family.kind is FeatureKind.SPECTRA:
        return _regression_vector(cleaned, predictor, some, lead_slopes)
    importance = lead.weight * _shares(lead_slopes)
    for member in others:
        importance += member.weight * _shares(_slopes(member, some))
    ranked = np.argsort(-importance, kind="stable")[: np.count_nonzero(importance)]
    leading = list(dict.fromkeys(_variable(predictor, place) for place in ranked[: 4 * _LEADING].tolist()))[:_LEADING]
    rows = _typical_rows(some, predictor)
    responses = [_response(predictor, some, rows, places) for places in leading]
    changes = np.array([_change(response) for response in responses])
    order = np.argsort(-np.abs(changes), kind="stable")[: np.count_nonzero(changes)]
    if not len(order):
        return None
    responses = [responses[place] for place in order]
    return Effects(tuple(response.name for response in responses), changes[order], responses=tuple(responses))


def _regression_vector(cleaned: Cleaned, predictor: Predictor, some: Selection, lead_slopes: Floats) -> Effects:
    """Returns the slopes of the weightiest line, averaged with those of a curve, which has the same preparation."""
    last, values, axis = predictor.members[-1], lead_slopes, cleaned.family.axis
    if last.curved:
        values = (1 - last.weight) * values + last.weight * _slopes(last, some)
    return Effects(tuple(predictor.features[place].name for place in axis), values[axis], cleaned.family.wavelengths)


def _slopes(member: Member, some: Selection) -> Floats:
    """Returns the mean change in its score for one standard deviation of each prepared feature."""
    return np.sum([_term_slopes(term, some.prepared(term.preparation)) for term in member.terms], axis=0)


def _term_slopes(term: Term, prepared: Floats) -> Floats:
    if isinstance(term.kernel, GaussianKernel):
        return term.kernel.mean_slopes(prepared, term.coefficients) * prepared.std(axis=0)
    # A step or a bend has no telling slope. The weights that its kernel has learnt rank the features instead.
    return (term.kernel.multipliers if term.kernel else term.coefficients) * prepared.std(axis=0)


def _shares(slopes: Floats) -> Floats:
    sizes = np.abs(slopes)
    return sizes / (sizes.sum() or 1)


def _variable(predictor: Predictor, place: int) -> tuple[int, ...]:
    """Returns the features that change together with this one: all the levels of a category."""
    feature = predictor.features[place]
    if feature.coding.kind is not Kind.CATEGORY:
        return (place,)
    return tuple(column for column, other in enumerate(predictor.features) if other.key == feature.key)


def _typical_rows(some: Selection, predictor: Predictor) -> Floats:
    """Returns some of the target's rows, or only their mean where many features make each prediction slow."""
    count = min(_MOST_CELLS // (_LEADING * len(_CENTILES) * len(predictor.columns)), _MOST_ROWS)
    if count < _LEAST_ROWS:
        return predictor.fill[None]
    return some.thinned(count).columns()


def _response(predictor: Predictor, some: Selection, rows: Floats, places: tuple[int, ...]) -> Response:
    """Returns the mean prediction for the `rows`, with one variable set in turn to each of its values."""
    features = [predictor.features[place] for place in places]
    settings, labels = _settings(features, some.study.features[np.ix_(some.rows, np.array(places))])
    copies = np.tile(rows, (len(settings), 1))
    copies[:, list(places)] = np.repeat(settings, len(rows), axis=0)
    predictions = predictor.predict(copies)
    if predictor.risk:
        predictions = predictor.risk.at(predictions)
    name = features[0].column_name if len(places) > 1 else features[0].name
    values = np.arange(len(labels), dtype=float) if labels else settings[:, 0]
    return Response(name, values, predictions.reshape(-1, len(rows)).mean(axis=1), labels)


def _settings(features: list[Feature], seen: Floats) -> tuple[Floats, tuple[str, ...]]:
    """Returns a variable's usual values by [setting, feature], and for a category the name of each."""
    if len(features) > 1:
        levels = np.flatnonzero((seen == 1).any(axis=0) | ~seen.any())
        return np.eye(len(features))[levels], tuple(level_name(features[level]) for level in levels)
    if features[0].coding.kind is Kind.CATEGORY:
        return np.array([[0.0], [1.0]]), ("No", "Yes")
    values = np.unique(np.quantile(seen, _CENTILES, method="nearest"))
    if len(values) < 2:
        values = np.unique([seen.min(), seen.max()])
    return values[:, None], ()


def level_name(feature: Feature) -> str:
    return feature.name.removeprefix(f"{feature.column_name} = ")


def _change(response: Response) -> float:
    """Returns how far the prediction moves, which is negative where its highest comes before its lowest."""
    predictions = response.predictions
    falls = len(response.labels) <= 2 and predictions.argmax() < predictions.argmin()
    return float(-np.ptp(predictions) if falls else np.ptp(predictions))
