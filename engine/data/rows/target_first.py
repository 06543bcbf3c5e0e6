"""Settles which study is the target, and which of the others can be its sources."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding, Undo, text_of
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data import vocabulary
from engine.data.choices.request import NEW_STUDY, ImportRequest
from engine.data.columns.outcomes import Classes
from engine.data.columns.profile import Profile
from engine.data.names import study_key
from engine.data.rows.additions import with_additions
from engine.data.rows.scans import NoOutcomeYet
from engine.data.rows.split_studies import LEAST_SOURCE_SIZE, StudyRows
from engine.data.studies import Study

LEAST_TARGET_SIZE = 5
Rows = TypeVar("Rows", StudyRows, Study)


def target_first(
    studies: list[StudyRows],
    lists: list[Profile],
    summarised: list[str],
    request: ImportRequest,
    classes: Classes | None,
    set_aside: list[Finding],
) -> tuple[list[StudyRows], list[Finding]]:
    """Returns the target and then the usable sources, each with the outcomes that were added to it in `lists`."""
    wanted = study_key(request.target or "")
    if wanted in map(study_key, summarised) and wanted not in (study_key(study.name) for study in studies):
        raise InputError(f"{quoted(request.target or '')} is a summary, which can only be a source, not the target.")
    studies, findings = with_additions(studies, lists, request, classes)
    chosen, on_target = _choose_target(studies, request)
    others = [study for study in studies if study is not chosen]
    sources, on_sources = usable_sources(others)
    target = _not_yet_begun(chosen) if sources else chosen
    outcome, planned = request.outcome or "", not target.size and bool(sources)
    if planned and target.parts:
        values = f"only {counted(chosen.size, 'value')}" if chosen.size else "no value"
        findings.append(f"{quoted(target.name)} has {values} for {quoted(outcome)} yet, so it was taken as planned.")
    waiting = others if planned else [target, *others]
    if count := sum(len(part.rows) for study in waiting for part in study.unmeasured):
        text = f"Set aside {counted(count, 'row')} with no value for {quoted(outcome)}."
        set_aside = [Decision(DecisionKind.UNUSED_ROWS, text, (outcome,), count), *set_aside]
    if not (target.parts or sources):
        cause = " ".join(["A new study can only be planned from other studies.", *map(text_of, on_sources)])
        raise NeedsChoice(cause, Setting.TARGET)
    if not others and _not_yet_begun(target) is not target and target.size < LEAST_TARGET_SIZE:
        raise NoOutcomeYet(
            f"{quoted(target.name)} has {counted(target.size, 'sample')} with a value for {quoted(outcome)}; at least "
            f"{LEAST_TARGET_SIZE} are needed."
        )
    if not planned:
        check_target(target, outcome, len(studies) == 1, list(map(text_of, set_aside)))
    return [target, *sources], set_aside + on_target + findings + on_sources


def _varies(study: Rows) -> bool:
    return len(np.unique(study.outcome)) > 1


def _choose_target(studies: list[StudyRows], request: ImportRequest) -> tuple[StudyRows, list[Finding]]:
    by_key = {study_key(study.name): study for study in studies}
    if request.target == NEW_STUDY:
        return StudyRows("New study (planned)" if "newstudy" in by_key else "New study", ()), []
    if request.target is not None:
        if target := by_key.get(study_key(request.target)):
            return target, []
        names = listed([study.name for study in studies], 10)
        cause = f"There is no study called {quoted(request.target)}, only {names}."
        raise NeedsChoice(cause, Setting.TARGET if len(studies) > 1 else Setting.STUDY)
    if len(studies) == 1:
        return studies[0], []
    if request.each_target:
        return next(filter(_can_be_target, studies), studies[0]), []
    first_file = [study for study in studies if study.parts[0].dataset is studies[0].parts[0].dataset]
    named = [study for study in studies if vocabulary.OWN_STUDY.fits(study.name)]
    if len(first_file) == 1:
        target, reason = first_file[0], "its file comes first"
    elif named:
        target, reason = named[0], "of its name"
    else:
        usable = [study for study in first_file if _can_be_target(study)]
        target = min(usable, key=lambda study: study.size) if usable else max(first_file, key=lambda study: study.size)
        reason = "no usable study is smaller"
    text = f"Took {quoted(target.name)} as the target, your own study, because {reason}."
    other = next(study for study in studies if study is not target)
    return target, [Decision(DecisionKind.ROLE, text, (), target.size, (Undo("--target", other.name),))]


def _can_be_target(study: StudyRows) -> bool:
    """Returns whether it is large enough. With two classes, or events and censored times, it takes some of each."""
    counts = np.unique(np.concatenate([part.observed for part in study.parts]), return_counts=True)[1]
    if len(counts) == 2:
        return bool(counts.min() >= LEAST_TARGET_SIZE)
    return study.size >= LEAST_TARGET_SIZE and _varies(study)


def _not_yet_begun(target: StudyRows) -> StudyRows:
    """Returns the target as planned, if it has too few outcomes to analyse or to vary, and more samples waiting."""
    counts = np.unique(target.outcome, return_counts=True)[1]
    too_few = target.size < LEAST_TARGET_SIZE or target.size - counts.max() < 2
    if too_few and sum(len(part.rows) for part in target.unmeasured) >= LEAST_TARGET_SIZE:
        emptied = tuple(part.only(np.zeros(len(part.rows), bool)) for part in target.parts)
        return StudyRows(target.name, emptied, target.unmeasured + target.parts)
    return target


def check_target(target: Rows, outcome_name: str, alone: bool, set_aside: Sequence[str] = ()) -> None:
    if target.size < LEAST_TARGET_SIZE:
        cause = (
            f"The target study {quoted(target.name)} has {counted(target.size, 'sample')} with a value for "
            f"{quoted(outcome_name)}; at least {LEAST_TARGET_SIZE} are needed."
        )
        cause = " ".join([cause, *set_aside])
        raise InputError(cause) if alone else NeedsChoice(cause, Setting.TARGET)
    if not _varies(target):
        raise NeedsChoice(
            f"The outcome {quoted(outcome_name)} is constant: it has the same value for every sample of "
            f"{quoted(target.name)}, so there is nothing to predict.",
            Setting.OUTCOME,
        )


def usable_sources(sources: list[Rows]) -> tuple[list[Rows], list[Finding]]:
    sources = sorted(sources, key=lambda study: study_key(study.name))
    small = [study for study in sources if study.size < LEAST_SOURCE_SIZE]
    constant = [study for study in sources if study not in small and not _varies(study)]
    findings: list[Finding] = []
    for reason, unusable in (
        (f"fewer than {LEAST_SOURCE_SIZE} usable samples", small),
        ("a constant outcome", constant),
    ):
        if unusable:
            names, count = listed([study.name for study in unusable]), sum(study.size for study in unusable)
            text = f"Set aside the {'studies' if unusable[1:] else 'study'} {names}, with {reason}."
            findings.append(Decision(DecisionKind.UNUSED_ROWS, text, count=count))
    return [study for study in sources if study not in small + constant], findings
