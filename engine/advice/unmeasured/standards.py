"""Standards: samples that were scanned on two instruments carry a calibration from one to the other.

Each takes what the source's model makes of its scan there as its outcome in the target. Those outcomes are no
measurements, so they serve the model alone. The error, the SNR and the size come from real assays.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from itertools import compress

import numpy as np

from engine.advice import priors
from engine.advice.clean import Cleaned
from engine.advice.cleaning.copies import select
from engine.advice.conclude import predictor_of
from engine.advice.decide import decide
from engine.advice.fit import Model
from engine.advice.losses import Score
from engine.advice.pictures import as_selection
from engine.advice.preparing.recognise import recognise, typical_rows
from engine.advice.results.analysis import Standards
from engine.advice.results.estimate import Estimate
from engine.advice.results.options import Options
from engine.advice.results.predictor import Member
from engine.advice.results.preparation import FeatureKind
from engine.advice.score import Candidate, score
from engine.advice.steps import fit_strategies
from engine.base.arrays import Floats
from engine.base.memo import Memo
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.data.names import numbered_order
from engine.data.studies import Studies, Study


@dataclass(frozen=True, eq=False)
class Pairs:
    source: Study
    own: Study
    """The target's scans."""
    theirs: Floats
    """The source's, row for row."""
    assays: Floats
    """The source's outcomes for them, and NaN where it has none."""


def find_standards(studies: Studies) -> list[Pairs]:
    """A sample that several sources have scanned goes with the largest."""
    waiting, found = studies.unmeasured, []
    if not (waiting and waiting.ids) or studies.classes or studies.survival or studies.covariates:
        return []
    left = {name: row for row, name in enumerate(waiting.ids) if name and np.isnan(waiting.outcome[row])}
    for source in sorted(studies.with_rows[1:], key=lambda each: -each.size):
        scans = [*(each for each in studies.rescanned if each.name == source.name), source]
        places = {name: (each, row) for each in scans for row, name in enumerate(each.ids or ()) if name in left}
        if len(places) < priors.LEAST_PAIRS or source.size < priors.LEAST_TO_JUDGE:
            continue
        if (
            recognise(typical_rows([source]), studies.feature_names, mixed=studies.mixed).kind
            is not FeatureKind.SPECTRA
        ):
            return []
        own = as_selection(select(waiting, np.isin(np.arange(waiting.size), [left[n] for n in places])), source).study
        rows = [places[name] for name in own.names]
        theirs = np.array([each.features[row] for each, row in rows])
        theirs = np.where(np.isnan(theirs), source.features.mean(axis=0), theirs)
        order = np.argsort(list(map(numbered_order, own.names)))
        if _same_samples(own.features[order], theirs[order]):
            found.append(Pairs(source, own, theirs, np.array([each.outcome[row] for each, row in rows])))
            left = {name: row for name, row in left.items() if name not in places}
    return found


def _same_samples(own: Floats, theirs: Floats) -> bool:
    """Every lab has an S001, and two may both number their samples in order of variety or of harvest.

    From one id to the next, scans of the same samples change alike on both instruments. They are no copies, though.
    """
    steps = (np.diff(scans, axis=0) for scans in (own, theirs))
    shapes = (step - step.mean(axis=1, keepdims=True) for step in steps)
    first, second = (each / (np.linalg.norm(each, axis=1, keepdims=True) + 1e-300) for each in shapes)
    cosines = first @ second.T
    # Under a random pairing, the mean of n cosines has about the variance of one, over n − 1.
    excess = (np.diag(cosines).mean() - cosines.mean()) * np.sqrt(len(own) - 1)
    alike = excess > priors.SAME_SAMPLES * cosines.std() and np.median(np.diag(cosines)) > priors.SAME_CHANGES
    return bool(alike) and not np.allclose(own, theirs)


@dataclass(frozen=True, eq=False)
class Transfer:
    """The model that is fitted to the standards and to any assays of the target's own."""

    cleaned: Cleaned
    fitted: Candidate
    sources: tuple[str, ...]
    lent_errors: dict[str, Estimate]
    """For each standard, the RMSE of its source's model."""
    assays: int
    """Of the target's own."""
    assayed: frozenset[str]
    """The standards whose outcome is a source's assay."""

    def standards(self, rmse: Estimate) -> Standards:
        return Standards(len(self.lent_errors), self.sources, self.assays, rmse)

    def inferred_rmse(self, level: int) -> Estimate:
        """Returns the source's own error, with that by which held-out standards miss the source's values."""
        outcome = self.fitted.model.lead.outcome
        is_standard = np.isin(np.array(outcome.selection.names)[outcome.slots], list(self.lent_errors))
        misses = (outcome.observed - self.fitted.predictions)[is_standard & outcome.present]
        squares = np.mean(np.square([astuple(rmse) for rmse in self.lent_errors.values()]), axis=0)
        return Estimate(*np.sqrt(squares + np.square(astuple(Score.of_rows(misses).rmse(level)))).tolist())

    def among(self, scored: Mapping[Strategy, Candidate]) -> Mapping[Strategy, Candidate]:
        """Returns the strategies with this as the way to pool, unless enough assays clearly do better without."""
        plain = scored.get(Strategy.POOLED_WITH_SHIFT)
        if not plain:
            return scored
        carried = self.judged_as(plain, scored[Strategy.TARGET_ONLY])
        if len(plain.score.losses) >= priors.LEAST_TO_JUDGE and plain.score.beats(carried.score) >= priors.CLEAR_WIN:
            return scored
        return {**scored, Strategy.POOLED_WITH_SHIFT: carried}

    def judged_as(self, plain: Candidate, alone: Candidate) -> "_Carried":
        """Returns it with its held-out predictions of the assays alone, as the `plain` way to pool has them."""
        theirs, assays = self.fitted.model.lead.outcome, plain.model.lead.outcome
        names = np.array(theirs.selection.names)[theirs.slots[theirs.present]].tolist()
        known = dict(zip(names, self.fitted.predictions[theirs.present].tolist(), strict=True))
        predictions = plain.predictions.copy()
        for place in map(tuple, np.argwhere(assays.present)):
            name = assays.selection.study.name_of(assays.selection.rows[assays.slots[place]])
            predictions[place] = known.get(name, predictions[place])
        count, model = len(self.lent_errors), plain.model
        ridge, linear = (replace(theory, head_start=count) for theory in (model.ridge_theory, model.linear_theory))
        lenders = tuple(dict.fromkeys([*self.sources, *self.fitted.model.sources]))
        carried = _CarriedModel(model.fits, ridge, linear, lenders)
        return _Carried(carried, predictions, assays.score(predictions), alone, transfer=self, plain=plain)


@dataclass(frozen=True, eq=False)
class _CarriedModel(Model):
    """It learns from further assays as the plain way to pool does, with a head start of one row for each standard."""

    lenders: tuple[str, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return self.lenders

    @property
    def expected_gain(self) -> float:
        from_standards = self.theory.gain() - replace(self.theory, head_start=0).gain()
        return super().expected_gain + float(np.median(from_standards))


@dataclass(frozen=True, eq=False)
class _Carried(Candidate):
    transfer: Transfer = field(kw_only=True)
    plain: Candidate = field(kw_only=True)

    def training(self, cleaned: Cleaned) -> Cleaned:
        return self.transfer.cleaned

    def standards(self, level: int) -> Standards:
        return self.transfer.standards(self.score.rmse(level))

    def linear(self) -> Candidate:
        line = replace(self.transfer, fitted=self.transfer.fitted.linear()).judged_as(self.plain, self)
        return self.with_predictions(line.predictions)

    def members(self) -> tuple[Member, ...]:
        return self.transfer.fitted.members()


def carry_across(studies: Studies, options: Options, progress: Progress) -> Transfer | None:
    """Returns None if no model that learns from the standards beats the mean."""
    assert studies.unmeasured
    found, own = find_standards(studies), studies.target
    if not own.size:
        few = select(studies.unmeasured, np.isfinite(studies.unmeasured.outcome))
        own = as_selection(few, found[0].source).study if few.size else own
    standards, lent_errors, assayed = [], dict[str, Estimate](), set[str]()
    for pairs in found:
        alone = replace(studies, target=replace(pairs.source, lacks=None), sources=(), unmeasured=None)
        cleaned, model, _ = _advised(alone, options, progress.part(0, 0.5))
        has_assay = np.isfinite(pairs.assays)
        outcome = np.where(has_assay, pairs.assays, predictor_of(cleaned, model).predict(pairs.theirs))
        standards.append(replace(pairs.own, outcome=outcome))
        lent_errors |= dict.fromkeys(pairs.own.names, model.score.rmse(options.level))
        assayed.update(compress(pairs.own.names, has_assay))
    together = replace(studies, target=_stacked([own, *standards] if own.size else standards), unmeasured=None)
    cleaned, model, strategy = _advised(together, options, progress.part(0.5, 1))
    if strategy is Strategy.MEAN_ONLY:
        return None
    sources = tuple(pairs.source.name for pairs in found)
    return Transfer(cleaned, model, sources, lent_errors, own.size, frozenset(assayed))


def _advised(studies: Studies, options: Options, progress: Progress) -> tuple[Cleaned, Candidate, Strategy]:
    prepared, fitted = fit_strategies(studies, options, Memo(), progress)
    decision = decide(score(fitted))
    return prepared.cleaned, decision.candidates[decision.advised], decision.advised


def _stacked(parts: Sequence[Study]) -> Study:
    return Study(
        parts[0].name,
        np.vstack([each.features for each in parts]),
        np.concatenate([each.outcome for each in parts]),
        tuple(name for each in parts for name in each.ids or ("",) * each.size),
        tuple(name for each in parts for name in each.groups or ("",) * each.size) if parts[0].groups else None,
        places=tuple(name for each in parts for name in each.names),
    )
