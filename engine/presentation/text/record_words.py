"""How a model, and what it predicts, are named in tables and records."""

from collections.abc import Sequence

from engine.advice.results.identity import ModelIdentity, Subject
from engine.base.phrases import counted, joined, number
from engine.presentation.text.blocks import TextTable

NOT_RECORDED = "not recorded"


def subject_labels(subjects: Sequence[Subject]) -> list[str]:
    """Returns a short name for each, with only what tells it from the others."""
    several_outcomes = len({subject.outcome for subject in subjects}) > 1
    several_targets = len({subject.target for subject in subjects}) > 1
    labels = []
    for subject in subjects:
        label = subject.outcome if several_outcomes else ""
        if subject.classes and (several_outcomes or len({other.classes for other in subjects}) > 1):
            label = f"{label} = {subject.classes[1]}" if label else subject.classes[1]
        if several_targets:
            label = f"{label} in {subject.target}" if label else subject.target
        labels.append(label or subject.outcome)
    return labels


def subject_name(subject: Subject) -> str:
    what = f"{subject.outcome} = {subject.classes[1]}" if subject.classes else subject.outcome
    if subject.horizon:
        what += f" up to {number(subject.horizon, 6)}"
    return f"{what} in {subject.target}"


def model_name(identity: ModelIdentity) -> str:
    when = f" on {identity.computed_on}" if identity.computed_on else ""
    return (
        f"{subject_name(identity.subject)}, from {counted(identity.samples, 'sample')}: {identity.strategy.label} "
        f"(model {identity.code}), by Poolwise {identity.computed_by}{when}"
    )


def models_name(identities: Sequence[ModelIdentity]) -> str:
    """Returns the whole name of one model, or the codes of several that were fitted together."""
    first, *others = identities
    if not others:
        return model_name(first)
    codes = joined([identity.code for identity in identities])
    return f"Models {codes}, by Poolwise {first.computed_by} on {first.computed_on}"


def identity_table(identity: ModelIdentity) -> TextTable:
    studies = f"{counted(identity.samples, 'sample')} of {identity.subject.target}"
    if identity.sources:
        studies += f", with {joined(identity.sources)}"
    rows = (
        ("Predicts", subject_name(identity.subject)),
        ("Method", identity.strategy.label),
        ("Fitted to", studies),
        ("Fitted on", f"{identity.computed_on or NOT_RECORDED}, by Poolwise {identity.computed_by}"),
    )
    return TextTable(("Model", identity.code), rows)
