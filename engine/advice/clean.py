"""Step 1: the rows to use, and how they depend on each other. No order of rows or columns can change the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.advice import priors
from engine.advice.bayes.principal_axes import Design, damping
from engine.advice.bayes.problem import held_out_labels
from engine.advice.cleaning.columns import Moments, canonical_order, usable_features
from engine.advice.cleaning.copies import average_replicates, first_copies, select
from engine.advice.cleaning.dependence import Dependence, find_dependence
from engine.advice.cleaning.feature_units import in_target_scales
from engine.advice.cleaning.interpolated import without_interpolated
from engine.advice.cleaning.limits import MOST_ROWS_OF_A_GROUP, check_size, require_samples
from engine.advice.cleaning.slips import slip_decision, without_slips
from engine.advice.cleaning.units import in_target_form, in_target_units
from engine.advice.preparing.recognise import COMPOSITIONS, Family, fit_preparation, recognise, typical_rows
from engine.advice.preparing.standardise import Standardised, standardise
from engine.advice.results.analysis import Slip
from engine.advice.results.measure import Classes, Measure, Times
from engine.advice.results.options import Options
from engine.advice.selection import Selection
from engine.base.arrays import Flags, Ints
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.errors import InputError
from engine.base.notes import Note, check_note
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.names import column_key
from engine.data.studies import CrossProducts, Studies, Study

Named = Sequence[tuple[str, str]]
"""Samples, each by its study's name and its own."""


@dataclass(frozen=True)
class Exemptions:
    """Those of the user's options that bear on cleaning."""

    left_out: Named = ()
    kept: Named = ()
    keep_units: bool = False
    keep_repeats: bool = False

    @classmethod
    def of(cls, options: Options) -> "Exemptions":
        return cls(options.left_out, options.kept, options.keep_units, options.keep_repeats)


@dataclass(frozen=True, eq=False)
class Cleaned:
    given: Studies
    selections: tuple[Selection, ...]
    """The target, the sources with rows, and then those with stand-in rows."""
    observed: int
    """How many of them have real rows."""
    dependence: Dependence
    held_out: Ints
    """The labels of the samples on which every strategy is scored."""
    usable: Flags
    family: Family
    compared: tuple[Standardised, Design]
    """How the samples were compared, which a fit can often use again."""
    slips: tuple[Slip, ...]
    converted: tuple[str, ...]
    notes: tuple[Note, ...]

    @property
    def measure(self) -> Measure:
        target, classes, times = self.selections[0], None, None
        if self.given.classes:
            classes = Classes(*self.given.classes, int(target.outcome.sum()), float(target.outcome.mean()))
        if target.follow_up is not None:
            times = Times(int(target.follow_up[:, 1].sum()), float(target.follow_up[:, 1].mean()))
        return Measure(float(target.outcome.var(ddof=1)), classes, times)

    def usable_in(self, selections: Sequence[Selection]) -> Flags:
        return self.usable & (len(selections) > 1 or np.ptp(selections[0].study.features, axis=0) > 0)


def clean(given: Studies, exemptions: Exemptions, progress: Progress) -> Cleaned:
    check_size(given)
    progress.report(0, "Checking the data")
    in_order = [given.target, *sorted(given.with_rows[1:], key=lambda study: study.name.casefold())]
    observed, notes = _without(in_order, exemptions.left_out)
    if not exemptions.keep_repeats:
        observed, found = without_interpolated(observed)
        notes += found
    require_samples(observed[0], observed[0].size, given)
    composition = recognise(typical_rows(observed[:1]), given.feature_names, mixed=given.mixed).kind in COMPOSITIONS
    if not exemptions.keep_units:
        observed, found = in_target_form(observed, given, composition=composition)
        notes += found
    # Stand-in rows have the cross-products of the raw values, which say nothing of their logarithms.
    summarised = [source.synthetic for source in given.sources if isinstance(source, CrossProducts)]
    synthetic, slips = [] if composition else summarised, list[Slip]()
    notes += [_summary_note(study, used=not composition) for study in summarised]
    converted: tuple[str, ...] = ()
    # Counts of one taxon can truly differ a thousandfold between studies.
    if not (exemptions.keep_units or composition):
        studies, converted, found = in_target_scales(observed + synthetic, given)
        observed, synthetic, notes = studies[: len(observed)], studies[len(observed) :], notes + found
    while True:
        if not exemptions.keep_repeats:
            observed, copies = first_copies(observed, mixed=given.mixed)
            notes += copies
        observed, suspects, found = without_slips(observed, given, exemptions.kept, composition=composition)
        require_samples(observed[0], observed[0].size, given)
        spent = [study for study in observed if study.size < priors.LEAST_ROWS or np.ptp(study.outcome) == 0]
        found += map(_spent_decision, spent)
        observed = [study for study in observed if study not in spent]
        studies, usable, orders, more = _clean_columns(observed + synthetic, given, exemptions)
        observed, synthetic = studies[: len(observed)], studies[len(observed) :]
        slips, notes = slips + suspects, notes + found + more
        progress.report(0.3, "Comparing the samples")
        family = recognise(typical_rows(observed[:1]), given.feature_names, mixed=given.mixed)
        apart = [Selection.of(replace(s, covariates=None), rows, rows) for s, rows in zip(studies, orders, strict=True)]
        preparation = fit_preparation(family.offered[0], family, typical_rows(observed), usable)
        standardised = standardise(apart, preparation, usable, progress)
        design = standardised.design(standardised.outcomes()[0], progress)
        factors = damping(design.eigenvalues, 10)
        positions = [design.coordinates[k][np.argsort(orders[k])] * factors for k in range(len(observed))]
        dependence = find_dependence(observed, positions, synthetic, mixed=given.mixed)
        averaged, said = zip(*map(average_replicates, observed, dependence.samples), strict=True)
        if exemptions.keep_repeats or not any(said):
            break
        del standardised, design
        observed, notes = list(averaged), [*notes, *chain(*said)]
    selections, on_rows = _select(studies, orders, dependence, given)
    held_out, compared = held_out_labels([each.labels for each in selections]), (standardised, design)
    told, count = tuple(map(check_note, dict.fromkeys([*notes, *map(slip_decision, slips), *on_rows]))), len(observed)
    return Cleaned(
        given, selections, count, dependence, held_out, usable, family, compared, tuple(slips), converted, told
    )


def _without(studies: Sequence[Study], left_out: Named) -> tuple[list[Study], list[Finding]]:
    kept, gone = [], []
    for study in studies:
        names, unwanted = study.names, {n for s, n in left_out if s == study.name}
        kept.append(select(replace(study, places=names), np.array([name not in unwanted for name in names], bool)))
        gone += sorted(unwanted.intersection(names))
    return kept, [f"Left out {counted(len(gone), 'sample')} by your choice: {listed(gone, 20)}."] if gone else []


def _spent_decision(study: Study) -> Decision:
    text = f"{quoted(study.name)} was not used: too few different outcomes are left of it."
    return Decision(DecisionKind.UNUSED_ROWS, text, count=study.size)


def _summary_note(study: Study, *, used: bool) -> str:
    if used:
        return f"{quoted(study.name)} is a summary, so it could not be checked for shared samples."
    return (
        f"{quoted(study.name)} was not used: it holds cross-products of the raw values, and these features need "
        "logarithms. Ask its maker for a summary that holds a model, which is the default."
    )


def _clean_columns(
    studies: list[Study], given: Studies, exemptions: Exemptions
) -> tuple[list[Study], Flags, list[Ints], list[Finding]]:
    moments, notes = list(map(Moments.of, studies)), list[Finding]()
    for k in () if exemptions.keep_units else range(1, len(studies)):
        spreads = moments[0].spread, moments[k].spread
        studies[k], found = in_target_units(studies[0], studies[k], spreads, given)
        moments[k], notes = Moments.of(studies[k]) if found else moments[k], notes + found
    insisted = np.array([column_key(feature.column_name) in given.insisted for feature in given.features])
    usable, found = usable_features(studies, moments, given.features, insisted)
    orders = [canonical_order(*each, usable) for each in zip(studies, moments, strict=True)]
    return studies, usable, orders, notes + found


def _select(
    studies: Sequence[Study], orders: Sequence[Ints], dependence: Dependence, given: Studies
) -> tuple[tuple[Selection, ...], list[str]]:
    labels = dependence.groups
    units, samples = len(np.unique(labels[0])), len(np.unique(dependence.samples[0]))
    require_samples(studies[0], samples if units >= priors.LEAST_GROUPS else units, given)
    # Only groups that are held out are costly.
    counts = np.bincount(np.concatenate(labels))
    shares = np.where(np.isin(np.arange(len(counts)), labels[0]), MOST_ROWS_OF_A_GROUP / np.maximum(counts, 1), 1)
    rng, selections = np.random.default_rng(0), []
    for study, order, own in zip(studies, orders, labels, strict=True):
        rows = order[rng.random(len(order)) < shares[own[order]]]
        selections.append(Selection.of(study, rows, own[rows]))
    thinned = f"Groups of more than {MOST_ROWS_OF_A_GROUP} rows were thinned at random to about that many."
    return tuple(selections), [*[thinned] * bool(shares.min() < 1), *_covariate_notes(selections[0], given)]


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
