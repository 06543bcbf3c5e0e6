"""The way in for projects of versions 1 to 5, which kept one validation, and forecasts for one outcome and target."""

from dataclasses import replace

from engine.advice.results.options import Options
from engine.advice.several.answers import Answer, Claim
from engine.advice.several.record import ValidationRecord, Validations


def validations_of(answer: Answer) -> Validations:
    """Returns the validation that stood beside the analysis. Its date and its file's checksum were not kept."""
    if not (validation := answer.analysis.validation):
        return ()
    return (ValidationRecord(validation, "", "", answer.identity, Claim.of(answer.analysis)),)


def with_forecasts_named(options: Options, answer: Answer) -> Options:
    """Returns the options with each forecast tied to the project's outcome and target. Its model was not kept."""
    earlier = []
    for forecast in options.earlier:
        model = replace(answer.identity, code="", samples=forecast.size, computed_on=forecast.date, inputs=())
        earlier.append(replace(forecast, model=model))
    return replace(options, earlier=tuple(earlier))
