"""Step 1: the rows to use, and how they depend on each other. No order of rows or columns can change the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
    """The target, the sources with rows, and then those with synthetic rows."""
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
        target = self.selections[0]
        classes, times = None, None
        if self.given.classes:
            classes = Classes(*self.given.classes, int(target.outcome.sum()), float(target.outcome.mean()))
        if target.follow_up is not None:
            times = Times(int(target.follow_up[:, 1].sum()), float(target.follow_up[:, 1].mean()))
        return Measure(float(target.outcome.var(ddof=1)), classes, times)

    def usable_in(self, selections: Sequence[Selection]) -> Flags:
        """Returns the features that a fit to these studies can use. On its own, the target must vary in each."""
        if len(selections) > 1:
            return self.usable
        return self.usable & (np.ptp(selections[0].study.features, axis=0) > 0)


@dataclass(eq=False)
class _Cleaning:
    """The studies as far as they have been cleaned, with what has been found on the way."""

    given: Studies
    exemptions: Exemptions
    observed: list[Study]
    """The target, and then the sources with real rows."""
    synthetic: list[Study] = field(default_factory=list)
    is_composition: bool = False
    converted: tuple[str, ...] = ()
    slips: list[Slip] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)

    @property
    def studies(self) -> list[Study]:
        return self.observed + self.synthetic

    def drop_unwanted_rows(self) -> None:
        """Drops the rows that the user has left out, and those that were interpolated from others."""
        self.observed, found = _without(self.observed, self.exemptions.left_out)
        self.notes += found
        if not self.exemptions.keep_repeats:
            self.observed, found = without_interpolated(self.observed)
            self.notes += found
        require_samples(self.observed[0], self.observed[0].size, self.given)

    def match_forms_and_scales(self) -> None:
        """Brings the sources to the target's form and scales, and takes in the summaries that suit that form."""
        self.is_composition = self.family().kind in COMPOSITIONS
        if not self.exemptions.keep_units:
            self.observed, found = in_target_form(self.observed, self.given, composition=self.is_composition)
            self.notes += found
        summarised = [source.synthetic for source in self.given.sources if isinstance(source, CrossProducts)]
        self.notes += [_summary_note(study, used=not self.is_composition) for study in summarised]
        # Synthetic rows have the cross-products of the raw values, which say nothing of their logarithms. And counts
        # of one taxon can truly differ a thousandfold between studies.
        if self.is_composition:
            return
        self.synthetic = summarised
        if not self.exemptions.keep_units:
            studies, self.converted, found = in_target_scales(self.studies, self.given)
            self._replace_studies(studies)
            self.notes += found

    def drop_copies_and_slips(self) -> None:
        """Drops copied and mistyped rows, and then any source of which too little is left."""
        if not self.exemptions.keep_repeats:
            self.observed, copies = first_copies(self.observed, mixed=self.given.mixed)
            self.notes += copies
        self.observed, slips, found = without_slips(
            self.observed, self.given, self.exemptions.kept, composition=self.is_composition
        )
        self.slips += slips
        self.notes += found
        require_samples(self.observed[0], self.observed[0].size, self.given)
        spent = [study for study in self.observed if study.size < priors.LEAST_ROWS or np.ptp(study.outcome) == 0]
        self.notes += map(_spent_decision, spent)
        self.observed = [study for study in self.observed if study not in spent]

    def clean_columns(self) -> tuple[Flags, list[Ints]]:
        """Converts the sources' units, and returns the usable features with the order of each study's rows."""
        studies = self.studies
        moments = [Moments.of(study) for study in studies]
        if not self.exemptions.keep_units:
            for place in range(1, len(studies)):
                spreads = moments[0].spread, moments[place].spread
                studies[place], found = in_target_units(studies[0], studies[place], spreads, self.given)
                if found:
                    moments[place] = Moments.of(studies[place])
                    self.notes += found
        self._replace_studies(studies)
        features = self.given.features
        insisted = np.array([column_key(feature.column_name) in self.given.insisted for feature in features])
        usable, found = usable_features(studies, moments, features, insisted)
        self.notes += found
        return usable, [canonical_order(study, moment, usable) for study, moment in zip(studies, moments, strict=True)]

    def family(self) -> Family:
        """Returns the kind of measurement that the target's features are."""
        return recognise(typical_rows(self.observed[:1]), self.given.feature_names, mixed=self.given.mixed)

    def compare_samples(
        self, family: Family, usable: Flags, orders: list[Ints], progress: Progress
    ) -> tuple[Dependence, tuple[Standardised, Design]]:
        """Returns which rows are one sample or one group, with the matrices in which they were compared."""
        selections = [
            Selection.of(replace(study, covariates=None), order, order)
            for study, order in zip(self.studies, orders, strict=True)
        ]
        preparation = fit_preparation(family.offered[0], family, typical_rows(self.observed), usable)
        standardised = standardise(selections, preparation, usable, progress)
        design = standardised.design(standardised.outcomes()[0], progress)
        factors = damping(design.eigenvalues, 10)
        positions = [
            design.coordinates[place][np.argsort(orders[place])] * factors for place in range(len(self.observed))
        ]
        dependence = find_dependence(self.observed, positions, self.synthetic, mixed=self.given.mixed)
        return dependence, (standardised, design)

    def merge_replicates(self, dependence: Dependence) -> bool:
        """Averages the repeat measurements of each sample, and returns whether there were any."""
        if self.exemptions.keep_repeats:
            return False
        averaged, found = zip(*map(average_replicates, self.observed, dependence.samples), strict=True)
        if not any(found):
            return False
        self.observed = list(averaged)
        self.notes += chain(*found)
        return True

    def _replace_studies(self, studies: list[Study]) -> None:
        count = len(self.observed)
        self.observed, self.synthetic = studies[:count], studies[count:]


def clean(given: Studies, exemptions: Exemptions, progress: Progress) -> Cleaned:
    """Returns the rows and features to use, with a note on each thing that was changed or left out."""
    check_size(given)
    progress.report(0, "Checking the data")
    sources = sorted(given.with_rows[1:], key=lambda study: study.name.casefold())
    cleaning = _Cleaning(given, exemptions, [given.target, *sources])
    cleaning.drop_unwanted_rows()
    cleaning.match_forms_and_scales()
    # Averaging makes new rows, which are checked in their turn.
    while True:
        cleaning.drop_copies_and_slips()
        usable, orders = cleaning.clean_columns()
        progress.report(0.3, "Comparing the samples")
        family = cleaning.family()
        dependence, compared = cleaning.compare_samples(family, usable, orders, progress)
        if not cleaning.merge_replicates(dependence):
            break
        del compared  # The next round needs its memory.
    selections, notes_on_rows = _select(cleaning.studies, orders, dependence, given)
    findings = dict.fromkeys([*cleaning.notes, *map(slip_decision, cleaning.slips), *notes_on_rows])
    return Cleaned(
        given=given,
        selections=selections,
        observed=len(cleaning.observed),
        dependence=dependence,
        held_out=held_out_labels([selection.labels for selection in selections]),
        usable=usable,
        family=family,
        compared=compared,
        slips=tuple(cleaning.slips),
        converted=cleaning.converted,
        notes=tuple(map(check_note, findings)),
    )


def _without(studies: Sequence[Study], left_out: Named) -> tuple[list[Study], list[Finding]]:
    kept, gone = [], []
    for study in studies:
        names = study.names
        unwanted = {sample for study_name, sample in left_out if study_name == study.name}
        is_wanted = np.array([name not in unwanted for name in names], bool)
        kept.append(select(replace(study, places=names), is_wanted))
        gone += sorted(unwanted.intersection(names))
    if not gone:
        return kept, []
    return kept, [f"Left out {counted(len(gone), 'sample')} by your choice: {listed(gone, 20)}."]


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


def _select(
    studies: Sequence[Study], orders: Sequence[Ints], dependence: Dependence, given: Studies
) -> tuple[tuple[Selection, ...], list[str]]:
    """Returns each study's rows in order, with very large groups thinned, and any notes on them."""
    labels = dependence.groups
    groups, samples = len(np.unique(labels[0])), len(np.unique(dependence.samples[0]))
    require_samples(studies[0], samples if groups >= priors.LEAST_GROUPS else groups, given)
    # Only groups that are held out are costly.
    counts = np.bincount(np.concatenate(labels))
    shares = np.where(np.isin(np.arange(len(counts)), labels[0]), MOST_ROWS_OF_A_GROUP / np.maximum(counts, 1), 1)
    rng = np.random.default_rng(0)
    selections, notes = [], []
    for study, order, study_labels in zip(studies, orders, labels, strict=True):
        rows = order[rng.random(len(order)) < shares[study_labels[order]]]
        selections.append(Selection.of(study, rows, study_labels[rows]))
    if shares.min() < 1:
        notes.append(f"Groups of more than {MOST_ROWS_OF_A_GROUP} rows were thinned at random to about that many.")
    return tuple(selections), [*notes, *_covariate_notes(selections[0], given)]


def _covariate_notes(target: Selection, given: Studies) -> Iterator[str]:
    adjusted_for = {given.covariates[place].column_name for place in target.baseline.covariates}
    names = dict.fromkeys(covariate.column_name for covariate in given.covariates)
    if unused := [name for name in names if name not in adjusted_for]:
        yield (
            f"Your study is not adjusted for {listed(unused)}: it is constant there, follows from other covariates, or "
            "differs in one sample or group alone."
        )
    left = target.baseline.removed_from(target.outcome)
    if left @ left < 1e-16 * target.outcome.var() * len(left):
        raise InputError("The covariates give the outcome exactly, so nothing is left for the features to predict.")
