"""Runs the checks in order, and selects rows in such a way that no order of rows or columns can change the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.advice import priors
from engine.advice.bayes.principal_axes import Design, damping
from engine.advice.cleaning.columns import Moments, canonical_order, usable_features
from engine.advice.cleaning.copies import average_replicates, distinctive, feature_keys, first_copies, select
from engine.advice.cleaning.limits import MOST_ROWS_OF_A_GROUP, check_size
from engine.advice.cleaning.outliers import plausible_features, plausible_outcomes
from engine.advice.cleaning.samples import join_groups, label_across, label_within
from engine.advice.cleaning.units import in_target_units
from engine.advice.preparing.recognise import COMPOSITIONS, Family, fit_preparation, recognise, typical_rows
from engine.advice.preparing.shared_ranges import shared_ranges
from engine.advice.preparing.standardise import Selection, Standardised, standardise
from engine.advice.results.predictor import Link
from engine.advice.results.preparation import RECIPES, FeatureKind, Preparation
from engine.base.arrays import Flags, Floats, Ints
from engine.base.errors import InputError
from engine.base.notes import Note, check_note
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.names import column_key
from engine.data.studies import CrossProducts, Studies, Study


@dataclass(frozen=True, eq=False)
class Cleaned:
    selections: tuple[Selection, ...]
    """The target, the sources with rows, and then those with stand-in rows."""
    observed: int
    """How many of them have real rows."""
    usable: Flags
    family: Family
    typical: Floats
    """Rows to fit a preparation on."""
    compared: tuple[Standardised, Design]
    """How the samples were compared, which a fit can often use again."""
    notes: tuple[Note, ...]

    def preparation(self, name: str) -> Preparation:
        if name not in RECIPES:
            raise InputError("A summary is damaged, or prepares its features in a way that needs a newer Poolwise.")
        reference = self.compared[0].preparation
        return reference if name == reference.name else fit_preparation(name, self.family, self.typical, self.usable)

    def preparations(self, names: Sequence[str]) -> list[Preparation]:
        """Each on all the features, and on each range of a spectrum that the sources share."""
        found = list(map(self.preparation, names))
        if self.family.kind is not FeatureKind.SPECTRA:
            return found
        spectrum = self.usable & np.isin(np.arange(len(self.usable)), self.family.axis)
        for shared in shared_ranges((each.study for each in self.selections[1:]), spectrum):
            unshared = spectrum & ~shared
            fitted = (fit_preparation(name, self.family, self.typical, self.usable & ~unshared) for name in names)
            found += [replace(each, unshared=tuple(np.flatnonzero(unshared).tolist())) for each in fitted]
        return found


def clean(given: Studies, left_out: Sequence[tuple[str, str]], progress: Progress) -> Cleaned:
    check_size(given)
    progress.report(0, "Checking the data")
    in_order = [given.target, *sorted(given.with_rows[1:], key=lambda study: study.name.casefold())]
    observed, notes = _without(in_order, left_out)
    _require_samples(observed[0], observed[0].size, given)
    family = recognise(typical_rows(observed), given.feature_names)
    # Stand-in rows have the cross-products of the raw values, which say nothing of their logarithms.
    summarised = [source.stand_ins for source in given.sources if isinstance(source, CrossProducts)]
    stand_ins = [] if family.kind in COMPOSITIONS else summarised
    notes += [_summary_note(study, used=bool(stand_ins)) for study in summarised]
    while True:
        observed, keys, found = _clean_rows(observed, given, family)
        studies, usable, orders, more = _clean_columns([*observed, *stand_ins], given, family)
        observed, stand_ins, notes = studies[: len(observed)], studies[len(observed) :], notes + found + more
        progress.report(0.3, "Comparing the samples")
        if more:  # The rows may have changed their units.
            family = recognise(typical_rows(observed), given.feature_names)
        typical = np.vstack(typical_rows(observed))
        apart = [Selection.of(replace(s, covariates=None), rows, rows) for s, rows in zip(studies, orders, strict=True)]
        standardised = standardise(apart, fit_preparation(family.offered[0], family, typical, usable), usable, progress)
        design = standardised.design(Link(), progress)
        factors = damping(design.eigenvalues, 10)
        positions = [design.coordinates[k][np.argsort(orders[k])] * factors for k in range(len(observed))]
        told_apart = distinctive(observed)
        within = list(map(label_within, observed, keys, positions, told_apart))
        averaged, said = zip(*map(average_replicates, observed, within), strict=True)
        if not any(said):
            break
        del standardised, design
        observed, notes = list(averaged), [*notes, *chain(*said)]
    labels = label_across(observed, keys, positions, within, told_apart)
    labels += np.split(
        sum(map(len, labels)) + np.arange(sum(s.size for s in stand_ins)), np.cumsum([s.size for s in stand_ins])
    )[:-1]
    selections, more = _select(studies, orders, labels, given)
    return Cleaned(
        selections, len(observed), usable, family, typical, (standardised, design), tuple(dict.fromkeys(notes + more))
    )


def _without(studies: Sequence[Study], left_out: Sequence[tuple[str, str]]) -> tuple[list[Study], list[Note]]:
    """Every row gets an id, by which the user can point to it."""
    kept, gone = [], []
    for study in studies:
        ids = tuple(name or f"{study.name} #{row + 1}" for row, name in enumerate(study.ids or [""] * study.size))
        unwanted = {name for owner, name in left_out if owner == study.name}
        kept.append(select(replace(study, ids=ids), np.array([name not in unwanted for name in ids], bool)))
        gone += sorted(unwanted & set(ids))
    return kept, [check_note(f"Left out {counted(len(gone), 'sample')} by your choice: {listed(gone, 20)}.")] * bool(
        gone
    )


def _summary_note(study: Study, *, used: bool) -> Note:
    if used:
        return check_note(f"{quoted(study.name)} is a summary, so it could not be checked for shared samples.")
    return check_note(
        f"{quoted(study.name)} was not used: it holds cross-products of the raw values, and these features need "
        "logarithms. Ask its maker for a summary that holds a model, which is the default."
    )


def _clean_rows(studies: Sequence[Study], given: Studies, family: Family) -> tuple[list[Study], list[Ints], list[Note]]:
    keys = feature_keys(studies)
    cleaned, kept_keys, (firsts, notes) = [], [], first_copies(studies, keys)
    for study, own_keys, distinct in zip(studies, keys, firsts, strict=True):
        left = select(study, distinct)
        # A bloom of a rare taxon is no slip, and neither is a rare event.
        checks = [plausible_outcomes(left)] if not given.classes else []
        checks += [plausible_features(left, given.feature_names)] if family.kind not in COMPOSITIONS else []
        plausible = np.all([np.ones(left.size, bool), *(flags for flags, _ in checks)], axis=0)
        left, notes = select(left, plausible), [*notes, *chain(*(found for _, found in checks))]
        if study is studies[0]:
            _require_samples(left, left.size, given)
        elif left.size < 3 or np.ptp(left.outcome) == 0:
            notes.append(check_note(f"{quoted(study.name)} was not used: too few different outcomes are left of it."))
            continue
        cleaned.append(left)
        kept_keys.append(own_keys[distinct][plausible])
    return cleaned, kept_keys, notes


def _clean_columns(
    studies: list[Study], given: Studies, family: Family
) -> tuple[list[Study], Flags, list[Ints], list[Note]]:
    moments, names, notes = list(map(Moments.of, studies)), given.feature_names, list[Note]()
    for k in range(1, len(studies)):
        spreads, counts = (moments[0].spread, moments[k].spread), family.kind in COMPOSITIONS
        studies[k], found = in_target_units(
            studies[0], studies[k], spreads, names, counts=counts, two_valued=bool(given.classes)
        )
        moments[k], notes = Moments.of(studies[k]) if found else moments[k], notes + found
    insisted = np.array([column_key(feature.column_name) in given.insisted for feature in given.features])
    usable, found = usable_features(studies, moments, names, insisted)
    return (
        studies,
        usable,
        [canonical_order(*each, usable) for each in zip(studies, moments, strict=True)],
        notes + found,
    )


def _select(
    studies: Sequence[Study], orders: Sequence[Ints], samples: Sequence[Ints], given: Studies
) -> tuple[tuple[Selection, ...], list[Note]]:
    labels, notes = join_groups(studies, samples), []
    if given.group and len(np.unique(labels[0])) < priors.LEAST_GROUPS:
        labels = list(samples)
        notes.append(
            f"Your study has too few groups of {quoted(given.group)} to hold any out, so the errors are for new "
            "samples of the same groups."
        )
    counts = np.bincount(np.concatenate(labels))
    units = len(np.unique(labels[0]))
    if units < priors.LEAST_GROUPS or studies[0].size < priors.LARGE_GROUP * units:
        _require_samples(studies[0], max(units, len(np.unique(samples[0])) * (units >= priors.LEAST_GROUPS)), given)
    # Only groups that are held out are costly.
    shares = np.where(np.isin(np.arange(len(counts)), labels[0]), MOST_ROWS_OF_A_GROUP / np.maximum(counts, 1), 1)
    rng, selections = np.random.default_rng(0), []
    for study, order, own in zip(studies, orders, labels, strict=True):
        rows = order[rng.random(len(order)) < shares[own[order]]]
        selections.append(Selection.of(study, rows, own[rows]))
    if shares.min() < 1:
        notes.append(f"Groups of more than {MOST_ROWS_OF_A_GROUP} rows were thinned at random to about that many.")
    return tuple(selections), list(map(check_note, [*notes, *_covariate_notes(selections[0], given)]))


def _covariate_notes(target: Selection, given: Studies) -> Iterator[str]:
    held = {given.covariates[place].column_name for place in target.baseline.covariates}
    if unused := [name for name in dict.fromkeys(each.column_name for each in given.covariates) if name not in held]:
        yield (
            f"Your study is not adjusted for {listed(unused)}: it is constant there, follows from other covariates, or "
            "differs in one sample or group alone."
        )
    left = target.baseline.removed_from(target.outcome)
    if left @ left < 1e-16 * target.outcome.var() * len(left):
        raise InputError("The covariates give the outcome exactly, so nothing is left for the features to predict.")


def _require_samples(target: Study, count: int, given: Studies) -> None:
    if count < priors.LEAST_SAMPLES:
        raise InputError(
            f"The target {quoted(target.name)} has only {counted(count, 'distinct sample')}; at least "
            f"{priors.LEAST_SAMPLES} are needed. Rows with one id, or the same values, count as one sample."
        )
    if np.ptp(target.outcome) == 0:
        raise InputError(
            f"The outcome is constant in the target {quoted(target.name)}, so there is nothing to predict."
        )
    if given.classes and (sizes := np.bincount(target.outcome.astype(int))).min() < priors.LEAST_EVENTS:
        raise InputError(
            f"The target {quoted(target.name)} has only {counted(int(sizes.min()), 'sample')} whose outcome is "
            f"{quoted(given.classes[sizes.argmin()])}; at least {priors.LEAST_EVENTS} of each value are needed."
        )
