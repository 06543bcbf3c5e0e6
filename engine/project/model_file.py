"""Exported models. As with projects, a file that any release wrote must open in every later one."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.advice.results.identity import ModelIdentity
from engine.advice.results.predictor import Predictor
from engine.advice.several.answers import Answers, Claim, Model, model_code, require_own_model
from engine.advice.several.exported import ExportedModel, bare_model
from engine.advice.several.record import Validations, deciding
from engine.base.archive import MODEL_SUFFIX as MODEL_SUFFIX
from engine.base.archive import Format, read_archive, require, write_archive
from engine.base.errors import InputError
from engine.base.inputs import Input, ReadOptions
from engine.base.phrases import counted, listed
from engine.base.progress import SILENT, Progress
from engine.presentation.text.model import validation_words
from engine.project.saved_analysis import fits_together
from engine.project.saved_request import SavedRequest

MODEL = Format("model", 1)


@dataclass(frozen=True, eq=False)
class SavedModel:
    identity: ModelIdentity
    predictor: Predictor
    claim: Claim
    choices: SavedRequest
    read_options: tuple[ReadOptions, ...]
    """How the studies' files were read."""
    validation: str


def for_export(answers: Answers, validations: Validations = ()) -> ExportedModel:
    lines, warnings = [], validation_words.cautions(answers, validations)
    for answer in answers:
        if measured := require_own_model(answer.analysis).measured:
            warnings.append(
                f"{listed(measured.sources)} measured {counted(len(measured.ids), 'sample')} of your study. This model "
                "predicts them from their features alone, and the project also from those measurements."
            )
        record = deciding(record for record in validations if record.is_for(answer))
        lines.append(validation_words.in_short(record) if record else "")
    models = tuple(bare_model(answer.model) for answer in answers)
    return ExportedModel(models, tuple(lines), tuple(dict.fromkeys(warnings)))


def write_models(exported: ExportedModel, path: Path, progress: Progress = SILENT) -> None:
    saved = []
    for model, validation in zip(exported.models, exported.validations, strict=True):
        options = tuple(source.options for source in model.request.files)
        choices = SavedRequest.without_inputs(model.request)
        saved.append(SavedModel(model.identity, model.predictor, model.claim, choices, options, validation))
    write_archive(path, MODEL, {"models": saved, "warnings": exported.warnings}, progress)


def read_models(path: Path) -> ExportedModel:
    with read_archive(Input.from_path(path), MODEL) as manifest:
        saved, models = manifest.read(manifest.values["models"], tuple[SavedModel, ...]), []
        require(saved)
        for model in saved:
            require(fits_together(model.predictor))
            if model_code(model.predictor) != model.identity.code:
                raise InputError(f"{path.name} has been changed since it was exported. Export the model again.")
            files = tuple(Input("", b"", options) for options in model.read_options)
            request = replace(model.choices.restored(), files=files)
            models.append(Model(model.identity, model.predictor, model.claim, request))
        warnings = manifest.read(manifest.values["warnings"], tuple[str, ...])
        return ExportedModel(tuple(models), tuple(model.validation for model in saved), warnings)
