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
    """The standards that the target shares with one source."""

    source: Study
    target_scans: Study
    source_scans: Floats
    """They match the target's, row for row."""
    assays: Floats
    """The source's outcomes for them, and NaN where it has none."""


def find_standards(studies: Studies) -> list[Pairs]:
    """Returns each source's standards. A sample that several sources have scanned goes with the largest."""
    waiting = studies.unmeasured
    if not (waiting and waiting.ids) or studies.classes or studies.survival or studies.covariates:
        return []
    unpaired = {name: row for row, name in enumerate(waiting.ids) if name and np.isnan(waiting.outcome[row])}
    found = []
    for source in sorted(studies.with_rows[1:], key=lambda study: -study.size):
        parts = [*(part for part in studies.rescanned if part.name == source.name), source]
        places = {name: (part, row) for part in parts for row, name in enumerate(part.ids or ()) if name in unpaired}
        if len(places) < priors.LEAST_PAIRS or source.size < priors.LEAST_TO_JUDGE:
            continue
        family = recognise(typical_rows([source]), studies.feature_names, mixed=studies.mixed)
        if family.kind is not FeatureKind.SPECTRA:
            return []
        is_paired = np.isin(np.arange(waiting.size), [unpaired[name] for name in places])
        pairs = _pairs(select(waiting, is_paired), source, places)
        order = np.argsort(list(map(numbered_order, pairs.target_scans.names)))
        if _same_samples(pairs.target_scans.features[order], pairs.source_scans[order]):
            found.append(pairs)
            unpaired = {name: row for name, row in unpaired.items() if name not in places}
    return found


def _pairs(target_scans: Study, source: Study, places: Mapping[str, tuple[Study, int]]) -> Pairs:
    """Returns the scans side by side, with their gaps filled. `places` says where the source's scan of each id is."""
    rows = [places[name] for name in target_scans.names]
    source_scans = np.array([part.features[row] for part, row in rows])
    return Pairs(
        source=source,
        target_scans=as_selection(target_scans, source).study,
        source_scans=np.where(np.isnan(source_scans), source.features.mean(axis=0), source_scans),
        assays=np.array([part.outcome[row] for part, row in rows]),
    )


def _same_samples(target_scans: Floats, source_scans: Floats) -> bool:
    """Returns whether scans with the same ids are of the same samples, and no mere copies.

    Every lab has an S001, and two may both number their samples in order of variety or of harvest. But from one id to
    the next, scans of the same samples change alike on both instruments.
    """
    cosines = _changes(target_scans) @ _changes(source_scans).T
    # Under a random pairing, the mean of n cosines has about the variance of one, over n − 1.
    excess = (np.diag(cosines).mean() - cosines.mean()) * np.sqrt(len(target_scans) - 1)
    alike = excess > priors.SAME_SAMPLES * cosines.std() and np.median(np.diag(cosines)) > priors.SAME_CHANGES
    return bool(alike) and not np.allclose(target_scans, source_scans)


def _changes(scans: Floats) -> Floats:
    """Returns the shape of the change from each scan to the next, with a mean of 0 and a length of 1."""
    steps = np.diff(scans, axis=0)
    shapes = steps - steps.mean(axis=1, keepdims=True)
    return shapes / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-300)


@dataclass(frozen=True, eq=False)
class Transfer:
    """The model that is fitted to the standards and to any assays of the target's own."""

    cleaned: Cleaned
    fitted: Candidate
    sources: tuple[str, ...]
    lent_errors: dict[str, Estimate]
    """For each standard, the RMSE of its source's model."""
    assays: int
    """The number of the target's own samples that have an outcome."""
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
        with_standards, assays = self.fitted.model.lead.outcome, plain.model.lead.outcome
        names = np.array(with_standards.selection.names)[with_standards.slots[with_standards.present]].tolist()
        known = dict(zip(names, self.fitted.predictions[with_standards.present].tolist(), strict=True))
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
    """Returns the model that learns from the standards, or None if it does not beat the mean."""
    found = find_standards(studies)
    standards = []
    lent_errors: dict[str, Estimate] = {}
    assayed: set[str] = set()
    for pairs in found:
        alone = replace(studies, target=replace(pairs.source, lacks=None), sources=(), unmeasured=None)
        cleaned, model, _ = _advised(alone, options, progress.part(0, 0.5))
        has_assay = np.isfinite(pairs.assays)
        outcome = np.where(has_assay, pairs.assays, predictor_of(cleaned, model).predict(pairs.source_scans))
        standards.append(replace(pairs.target_scans, outcome=outcome))
        lent_errors |= dict.fromkeys(pairs.target_scans.names, model.score.rmse(options.level))
        assayed.update(compress(pairs.target_scans.names, has_assay))
    assays = _assays(studies, found[0].source)
    together = replace(studies, target=_stacked([assays, *standards] if assays.size else standards), unmeasured=None)
    cleaned, model, strategy = _advised(together, options, progress.part(0.5, 1))
    if strategy is Strategy.MEAN_ONLY:
        return None
    return Transfer(
        cleaned=cleaned,
        fitted=model,
        sources=tuple(pairs.source.name for pairs in found),
        lent_errors=lent_errors,
        assays=assays.size,
        assayed=frozenset(assayed),
    )


def _assays(studies: Studies, like: Study) -> Study:
    """Returns the target's samples that have an outcome. Where they are too few, they are among the unmeasured."""
    if studies.target.size:
        return studies.target
    assert studies.unmeasured
    few = select(studies.unmeasured, np.isfinite(studies.unmeasured.outcome))
    return as_selection(few, like).study if few.size else studies.target


def _advised(studies: Studies, options: Options, progress: Progress) -> tuple[Cleaned, Candidate, Strategy]:
    prepared, fitted = fit_strategies(studies, options, Memo(), progress)
    decision = decide(score(fitted))
    return prepared.cleaned, decision.candidates[decision.advised], decision.advised


def _stacked(parts: Sequence[Study]) -> Study:
    ids = tuple(name for part in parts for name in part.ids or ("",) * part.size)
    groups = tuple(name for part in parts for name in part.groups or ("",) * part.size)
    return Study(
        name=parts[0].name,
        features=np.vstack([part.features for part in parts]),
        outcome=np.concatenate([part.outcome for part in parts]),
        ids=ids,
        groups=groups if parts[0].groups else None,
        places=tuple(name for part in parts for name in part.names),
    )
