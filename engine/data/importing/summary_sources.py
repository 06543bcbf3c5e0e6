"""Adds summaries to the imported studies, each as a source of stand-in rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.columns.coding import Feature
from engine.data.columns.profile import Kind
from engine.data.columns.wavelengths import rounded_alike
from engine.data.importing.summary_format import Summary
from engine.data.names import study_key, tidy
from engine.data.studies import CrossProducts, FittedModel, Source, Studies, Study

_LEAST_SHARED = 0.2
"""Of the features of whichever side has fewer."""


class _StandIns:
    """A summary's stand-in rows, by column. Its outcome is a column like any other."""

    def __init__(self, summary: Summary, wanted: Sequence[Feature]) -> None:
        keys = rounded_alike({each.key for each in summary.features}, (each.key for each in wanted))
        self._rows = summary.stand_ins()
        self._columns: dict[str, list[tuple[Feature, int]]] = {}
        for place, feature in enumerate([*summary.features, Feature.numeric(summary.outcome)]):
            self._columns.setdefault(keys.get(feature.key, feature.key), []).append((feature, place))

    def column(self, wanted: Feature) -> Floats | None:
        """The feature as the recipient codes it, who may have met other alleles or categories."""
        own = self._columns.get(wanted.key)
        if not own or (coding := own[0][0].coding).kind is not wanted.coding.kind:
            return None
        for feature, place in own:
            if feature.coding.level == wanted.coding.level:
                return self._rows[:, place]
        if wanted.coding.level not in coding.levels:
            return np.zeros(len(self._rows))
        # Of two levels, only the other has a feature.
        return (2 if coding.kind is Kind.GENOTYPE else 1) - self._rows[:, own[0][1]]


def with_summary(studies: Studies, summary: Summary, file: str, progress: Progress) -> Studies:
    progress.report(1, f"Reading {file}")
    stand_ins = _StandIns(summary, studies.features)
    outcome = stand_ins.column(Feature.numeric(studies.outcome_name))
    if outcome is None:
        raise InputError(
            f"{file} summarises the outcome {quoted(summary.outcome)}, and yours is {quoted(studies.outcome_name)}. "
            "If they are one quantity, give your column the summary's name. If not, leave the summary out."
        )
    columns = [stand_ins.column(feature) for feature in studies.features]
    shared = [column for column in columns if column is not None]
    if len(shared) < _LEAST_SHARED * min(len(columns), len(summary.features)):
        raise InputError(
            f"{file} shares {counted(len(shared), 'feature')} with your data. It has {len(summary.features):,}, such "
            f"as {listed([each.name for each in summary.features[:2]])}. Features are matched by name."
        )
    lacks = np.array([column is None for column in columns])
    features = np.tile(studies.target.features.mean(axis=0), (len(outcome), 1))
    features[:, ~lacks] = np.column_stack(shared)
    rows = Study(_free_name(summary.study, studies), features, outcome.copy(), lacks=lacks if lacks.any() else None)
    source = CrossProducts(rows.name, rows.size, rows)
    if twin := next((study for study in studies.all if _same_moments(study, rows)), None):
        raise InputError(f"{file} summarises {quoted(twin.name)}, which is already among the studies. Leave one out.")
    return replace(studies, sources=tuple(sorted([*studies.sources, source], key=lambda each: study_key(each.name))))


def _free_name(wanted: str, studies: Studies) -> str:
    """Both labs may have called their study "data"."""
    name, taken = tidy(wanted) or "Summary", {study_key(study.name) for study in studies.all}
    choices = (name, f"{name} (summary)", *(f"{name} (summary {k + 2})" for k in range(len(taken))))
    return next(choice for choice in choices if study_key(choice) not in taken)


def _same_moments(source: Source, other: Study) -> bool:
    """Means alone would not do: studies that were each standardised have the same."""

    def marks(study: Study) -> Floats:
        centred = study.outcome - study.outcome.mean()
        return np.r_[study.features.mean(axis=0), study.outcome.mean(), centred @ study.features]

    if isinstance(source, FittedModel):
        return False
    one = source if isinstance(source, Study) else source.stand_ins
    return one.size == other.size and np.allclose(marks(one), marks(other), rtol=1e-9, atol=1e-9 * one.outcome.std())
