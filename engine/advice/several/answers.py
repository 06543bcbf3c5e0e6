"""An analysis with the import that it rests on, and the model that can be taken from the two."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate
from engine.advice.results.identity import InputFile, ModelIdentity, Subject
from engine.advice.results.measure import Measure
from engine.advice.results.predictor import Predictor, RiskCurve
from engine.base.errors import InputError
from engine.base.phrases import quoted
from engine.data.choices.request import ImportRequest

_CODE_LENGTH = 8


@dataclass(frozen=True, eq=False)
class Claim:
    """How well a model should predict new samples, by what its own study showed."""

    rmse: Estimate
    ranking: Estimate | None
    """The AUC or C, if the outcome has one."""
    measure: Measure
    level: int
    samples: int
    """The independent samples or groups on which the error was measured."""
    horizon: float | None = None
    risk: RiskCurve | None = None
    is_made: bool = True
    """The sources' model for a study with no outcomes claims nothing. Its errors are then only a forecast."""

    @classmethod
    def of(cls, analysis: Analysis) -> "Claim":
        advice, standards, survival = analysis.recommendation, analysis.standards, analysis.shaping.survival
        samples = analysis.target.groups or analysis.target.used or (standards.count if standards else 0)
        horizon = survival.horizon if survival else None
        risk = analysis.predictor.risk if analysis.predictor else None
        is_made = bool(analysis.predictor and not analysis.predictor.level_unknown)
        return cls(advice.rmse, advice.ranking, analysis.measure, analysis.level, samples, horizon, risk, is_made)


@dataclass(frozen=True, eq=False)
class Model:
    """All that it takes to predict new samples."""

    identity: ModelIdentity
    predictor: Predictor
    claim: Claim
    request: ImportRequest
    """It says how the studies' files were read. New samples are read alike."""


@dataclass(frozen=True, eq=False)
class Answer:
    request: ImportRequest
    """With every role settled for this outcome and this target."""
    analysis: Analysis

    @property
    def subject(self) -> Subject:
        return subject_of(self.analysis)

    @cached_property
    def code(self) -> str:
        return model_code(self.analysis.predictor) if self.analysis.predictor else ""

    @cached_property
    def identity(self) -> ModelIdentity:
        analysis, advice = self.analysis, self.analysis.recommendation
        return ModelIdentity(
            self.subject,
            self.code,
            analysis.target.used,
            advice.sources,
            advice.strategy,
            analysis.computed_by,
            analysis.computed_on,
            input_files(self.request),
        )

    @property
    def model(self) -> Model:
        return Model(self.identity, require_predictor(self.analysis), Claim.of(self.analysis), self.request)


Answers = tuple[Answer, ...]
"""By target, and then by outcome or class."""


def subject_of(analysis: Analysis) -> Subject:
    classes, survival = analysis.measure.classes, analysis.shaping.survival
    return Subject(
        analysis.outcome_name,
        analysis.target.name,
        (classes.other, classes.event) if classes else None,
        survival.horizon if survival else None,
    )


def by_target(answers: Answers) -> dict[str, list[int]]:
    """Returns the places of each target's answers."""
    places: dict[str, list[int]] = {}
    for place, answer in enumerate(answers):
        places.setdefault(answer.analysis.target.name, []).append(place)
    return places


def input_files(request: ImportRequest) -> tuple[InputFile, ...]:
    files = []
    for source in request.inputs:
        sheet = source.options.sheet
        files.append(InputFile(f"{source.name} ({sheet})" if sheet else source.name, source.sha256()))
    return tuple(files)


def require_predictor(analysis: Analysis) -> Predictor:
    if not analysis.predictor:
        raise InputError(
            f"There is no model yet, since {quoted(analysis.target.name)} has no outcomes. Measure at least five "
            "samples first."
        )
    return analysis.predictor


def require_own_model(analysis: Analysis) -> Predictor:
    """Returns the model, unless it is only the sources', which can rank the target's samples and no more."""
    predictor = require_predictor(analysis)
    if predictor.level_unknown:
        raise InputError(
            f"{quoted(analysis.target.name)} has no outcomes yet, so the sources' model can rank its samples, but may "
            "put them all too high or too low. Measure at least five samples before you hand a model on."
        )
    return predictor


def model_code(predictor: Predictor) -> str:
    """Returns a digest of the model, which is the same when the same model is fitted again.

    It is taken of a few rounded sums, since the last digits of a fit differ from one computer to the next.
    """
    arrays = [predictor.fill]
    for member in predictor.members:
        arrays.append(np.array([member.weight, member.intercept, *member.on_covariates]))
        # The coefficients of a kernel's landmarks are far less well settled than its predictions.
        arrays += (term.coefficients for term in member.terms if not term.kernel)
    sums = [f"{np.abs(values) @ (2 + np.sin(np.arange(len(values)) + np.sign(values))):.5e}" for values in arrays]
    text = "\n".join([*(column.name for column in predictor.columns), *sums])
    return sha256(text.encode(errors="replace")).hexdigest()[:_CODE_LENGTH]
