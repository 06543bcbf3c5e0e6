"""Adds summaries to the imported studies, each as a fitted model or as synthetic rows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, number, quoted
from engine.base.progress import Progress
from engine.data.cells.units import SAME
from engine.data.columns.coding import Coding, Feature
from engine.data.columns.column import Kind
from engine.data.matching.matched_columns import feature_identities
from engine.data.matching.matching import Matching, match
from engine.data.matching.wavelengths import Resampling
from engine.data.names import column_key, study_key, tidy
from engine.data.sources.summary_format import Summary
from engine.data.studies import CrossProducts, FittedModel, Source, Studies, Study

_LEAST_SHARED = 0.2
"""Of the features of whichever side has fewer."""


def with_summary(studies: Studies, summary: Summary, file: str, progress: Progress) -> Studies:
    progress.report(1, f"Reading {file}")
    if column_key(summary.outcome) != column_key(studies.outcome_name) and (
        summary.model or not _find(summary, studies.outcome_name)
    ):
        raise InputError(
            f"{file} summarises the outcome {quoted(summary.outcome)}, and yours is {quoted(studies.outcome_name)}. "
            "If they are one quantity, give your column the summary's name. If not, leave the summary out."
        )
    stretch, notes = _to_our_horizon(summary, studies, file)
    name, sign = _free_name(summary.study, studies), _event_sign(summary, studies) * stretch
    source: Source
    wanted = feature_identities(_apart(studies.features))
    found = match(wanted, feature_identities(summary.features))
    matching = Matching(file, found, {feature.key: feature.column_name for feature in summary.features}, len(wanted))
    if summary.model:
        # The model's feature is a sum of ours, so its coefficient goes to each of those.
        # Ranks and logarithms have the same coefficient in any unit.
        links = _links(studies.features, summary.features, has_units=summary.model.preparation in ("none", "unscaled"))
        _require_shared(len(links), studies, summary, file)
        coefficients = np.zeros(len(studies.features))
        for in_summary, (_, parts) in links.items():
            for in_target, factor in parts:
                coefficients[in_target] += sign * factor * summary.model.coefficients[in_summary]
        model = summary.model
        source = FittedModel(
            name, coefficients, summary.size, model.preparation, model.learnt, model.scale, model.error, model.ranking
        )
    else:
        source = _cross_products(studies, summary, name, sign, file)
    return studies.with_source(source, matching, *notes)


def _to_our_horizon(summary: Summary, studies: Studies, file: str) -> tuple[float, list[str]]:
    """Returns the factor for a summary of times. Effects on a mean time grow about in step with its horizon."""
    if not summary.horizon:
        return 1.0, []
    if not studies.survival:
        raise InputError(
            f"{file} summarises a time to an event, and your outcome has no column for its status. Choose that column, "
            "or leave the summary out."
        )
    if summary.horizon == (horizon := studies.survival.horizon):
        return 1.0, []
    note = (
        f"{file} counts times up to {number(summary.horizon, 6)} and your study up to {number(horizon, 6)}, so its "
        "effects were scaled in that ratio."
    )
    return horizon / summary.horizon, [note]


def _cross_products(studies: Studies, summary: Summary, name: str, sign: float, file: str) -> CrossProducts:
    """Returns an exact summary as a source. Its outcome is a column like any other, and may serve as a feature."""
    given, rows = (*summary.features, Feature.numeric(summary.outcome)), summary.synthetic_rows()
    links = _links(given, (*studies.features, Feature.numeric(studies.outcome_name)))
    _require_shared(len(links) - 1, studies, summary, file)
    fill = studies.with_rows[0 if studies.target.size else 1].features.mean(axis=0)
    columns, lacks = np.tile(np.r_[fill, 0], (summary.size, 1)), np.ones(len(fill) + 1, bool)
    for in_target, (constant, parts) in links.items():
        columns[:, in_target] = constant + sum(factor * rows[:, in_summary] for in_summary, factor in parts)
        lacks[in_target] = False
    outcome = columns[:, -1] if sign > 0 else 1 - columns[:, -1]
    study = Study(name, columns[:, :-1].copy(), outcome.copy(), lacks=lacks[:-1] if lacks.any() else None)
    if same := next((other for other in studies.all if _same_moments(other, study)), None):
        raise InputError(f"{file} summarises {quoted(same.name)}, which is already among the studies. Leave one out.")
    return CrossProducts(name, summary.size, study)


def _apart(features: Sequence[Feature]) -> list[Feature]:
    """Returns the features with each number of a pair as a column of its own, which is how a summary knows them."""
    return [Feature.numeric(feature.name) if feature.coding.part else feature for feature in features]


def _links(
    given: Sequence[Feature], wanted: Sequence[Feature], *, has_units: bool = True
) -> dict[int, tuple[float, list[tuple[int, float]]]]:
    """Returns, for each wanted feature that can be had, a constant and the places and factors of the given ones in it.

    The two labs may have met other alleles or categories, or have other wavelengths.
    """
    given, wanted = _apart(given), _apart(wanted)
    found, places = match(feature_identities(wanted), feature_identities(given)), defaultdict(list)
    for place, feature in enumerate(given):
        places[feature.key].append(place)
    links: dict[int, tuple[float, list[tuple[int, float]]]] = {}
    for place, feature in enumerate(wanted):
        if not ((pair := found.get(feature.key)) and pair.usable):
            continue
        matched, level = places[pair.key], feature.coding.level
        coding = given[matched[0]].coding
        one_number = len(matched) == 1 and Kind.CATEGORY not in (coding.kind, feature.coding.kind)
        if one_number and _counts(feature, given[matched[0]]):
            link = pair.link if has_units or pair.turned else SAME
            links[place] = link.offset, [(matched[0], link.scale)]
        elif coding.kind is feature.coding.kind:
            if same := [candidate for candidate in matched if _within(given[candidate].coding, feature.coding)]:
                links[place] = 0, [(candidate, 1) for candidate in same]
            elif len(matched) == 1 and level in coding.levels:  # Of two levels, only the other has a feature.
                total = 2 if coding.kind is Kind.GENOTYPE else 1
                links[place] = total, [(matched[0], -1)]
            else:
                links[place] = 0, []
    missing = [place for place in range(len(wanted)) if place not in links]
    if not given[0].identity.mz and (between := Resampling.between(places, [wanted[place].key for place in missing])):
        for place, below, share in zip(
            between.places.tolist(), between.below.tolist(), between.share.tolist(), strict=True
        ):
            low, high = (places[key][0] for key in between.known[below : below + 2])
            links[missing[place]] = 0, [(low, 1 - share), (high, share)]
    return links


def _counts(*features: Feature) -> bool:
    """Returns whether each feature is a plain number, or counts an allele that has a name."""
    return all(
        feature.coding.kind is Kind.NUMBER or feature_identities([feature])[feature.key].counted for feature in features
    )


def _within(coding: Coding, other: Coding) -> bool:
    """Returns whether the level is the other's under any spelling, or one of the rare ones that the other merges."""
    if coding.kind is Kind.CATEGORY and not coding.level:
        return not other.level and coding.merged <= other.merged
    return other.counts(coding.level)


def _find(summary: Summary, name: str) -> bool:
    return any(feature.key == column_key(name) and feature.coding.kind is Kind.NUMBER for feature in summary.features)


def _event_sign(summary: Summary, studies: Studies) -> float:
    """Returns −1 where the summary's event is the recipient's other value, and otherwise 1."""
    if summary.classes and studies.classes and study_key(summary.classes[1]) == study_key(studies.classes[0]):
        return -1
    return 1


def _require_shared(count: int, studies: Studies, summary: Summary, file: str) -> None:
    if count < _LEAST_SHARED * min(len(studies.features), len(summary.features)):
        raise InputError(
            f"{file} shares {counted(count, 'feature')} with your data. It has {len(summary.features):,}, such "
            f"as {listed([feature.name for feature in summary.features[:2]])}. Features are matched by name."
        )


def _free_name(wanted: str, studies: Studies) -> str:
    """Returns a name that no study has yet, since both labs may have called theirs "data"."""
    name, taken = tidy(wanted) or "Summary", {study_key(study.name) for study in studies.all}
    choices = (name, f"{name} (summary)", *(f"{name} (summary {count})" for count in range(2, 2 + len(taken))))
    return next(choice for choice in choices if study_key(choice) not in taken)


def _same_moments(source: Source, other: Study) -> bool:
    """Compares the means and the covariances with the outcome, since any two standardised studies share their means."""

    def marks(study: Study) -> Floats:
        centred = study.outcome - study.outcome.mean()
        return np.r_[study.features.mean(axis=0), study.outcome.mean(), centred @ study.features]

    if isinstance(source, FittedModel):
        return False
    one = source if isinstance(source, Study) else source.synthetic
    return one.size == other.size and np.allclose(marks(one), marks(other), rtol=1e-9, atol=1e-9 * one.outcome.std())
