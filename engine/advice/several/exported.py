"""Models that are handed on for predicting alone, with no more of the studies than that needs."""

from dataclasses import dataclass, replace

from engine.advice.results.identity import InputFile
from engine.advice.several.answers import Model
from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest, Precedent
from engine.data.columns.gap_codes import GapCodes


@dataclass(frozen=True, eq=False)
class ExportedModel:
    models: tuple[Model, ...]
    validations: tuple[str, ...]
    """For each model, a line on the validation that speaks for it, if there is one."""
    warnings: tuple[str, ...] = ()
    """To be shown with every prediction, as where a validation has contradicted a model's claim."""


def bare_model(model: Model) -> Model:
    """Returns the model with only those choices that say how new samples are read. A file's name can be a person's."""
    request, keys = model.request, {column.key for column in model.predictor.columns}
    codes = request.gap_codes
    precedent = Precedent(
        {},
        GapCodes({key: numbers for key, numbers in codes.by_column.items() if key in keys}, codes.otherwise),
        {key: rescaling for key, rescaling in request.rescalings.items() if key in keys},
    )
    options = dict.fromkeys(replace(source.options, sheet=None) for source in request.files)
    bare = ImportRequest(
        tuple(Input("", b"", reading) for reading in options),
        id=request.id,
        covariates=request.covariates,
        below_limit=request.below_limit,
        block=request.block,
        gaps=request.gaps,
        lows=request.lows,
        reals=request.reals,
        as_written=request.as_written,
        precedent=precedent,
        each_class=request.each_class,
    )
    inputs = tuple(InputFile("", source.sha256) for source in model.identity.inputs)
    predictor = replace(model.predictor, measured=None)  # That holds ids, and a value for each.
    return Model(replace(model.identity, inputs=inputs), predictor, model.claim, bare)
