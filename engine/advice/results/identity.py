"""What a forecast, a validation or a prediction records of the model that it came from."""

from dataclasses import dataclass

from engine.base.strategies import Strategy


@dataclass(frozen=True)
class Subject:
    """What is predicted, and for whom."""

    outcome: str
    target: str
    classes: tuple[str, str] | None = None
    """The other value, and then the event."""
    horizon: float | None = None


@dataclass(frozen=True)
class InputFile:
    name: str
    sha256: str


@dataclass(frozen=True)
class ModelIdentity:
    subject: Subject
    code: str
    """Eight characters that follow from the model's coefficients. It is empty where there is no model yet."""
    samples: int
    """The target's, from which it was fitted."""
    sources: tuple[str, ...]
    strategy: Strategy
    computed_by: str
    computed_on: str
    inputs: tuple[InputFile, ...] = ()
