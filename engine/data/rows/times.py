"""Turns each study's times to an event into the numbers that are fitted."""

from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.phrases import counted, number, quoted
from engine.data.cells.marks import AsWritten
from engine.data.cells.spelling import plain_number
from engine.data.choices.request import ImportRequest
from engine.data.pseudo_values import pseudo_values
from engine.data.rows.split_studies import StudyRows
from engine.data.studies import Survival

_USUAL_HORIZON = 0.8
"""A quantile of the target's times. Beyond it, few are still followed and the pseudo-values grow wild."""
_OTHER_UNITS = 6
_CALENDAR = np.array([7, 12, 365.25 / 12, 365.25 / 7, 365.25])
_LEAST_EVENTS = 3


def with_pseudo_values(
    rows: list[StudyRows], request: ImportRequest
) -> tuple[list[StudyRows], Survival, list[Finding]]:
    """Turns times into pseudo-values. The target is first, and if planned takes the largest source's horizon."""
    lead = rows[0] if rows[0].size else max(rows, key=lambda study: study.size)
    survival, notes, changed = _survival(lead, request), list[Finding](), [] if rows[0].size else [rows[0]]
    for study in rows[len(changed) :]:
        follow_up, name = _follow_up(study), quoted(study.name)
        factor = _calendar_factor(_follow_up(lead)[:, 0], follow_up[:, 0])
        if factor != 1 and AsWritten.TIMES not in request.as_written:
            follow_up[:, 0] *= factor
            text = f"The times of {name} seem to be in other units, and were multiplied by {number(factor)}."
            undo = AsWritten.TIMES.undo
            notes.append(Decision(DecisionKind.UNITS, text, (request.outcome or "",), study.size, undo, weighty=True))
        if follow_up[:, 0].max() < survival.horizon:
            notes.append(f"Follow-up in {name} ends before the horizon, so it tells only of early events.")
        values = np.c_[pseudo_values(follow_up[:, 0], follow_up[:, 1] > 0, survival.horizon), follow_up]
        pieces = zip(study.parts, np.split(values, np.cumsum([len(part.rows) for part in study.parts])), strict=False)
        parts = tuple(replace(part, outcome=piece[:, 0], follow_up=piece[:, 1:]) for part, piece in pieces)
        changed.append(replace(study, parts=parts))
    return changed, survival, notes


def _survival(study: StudyRows, request: ImportRequest) -> Survival:
    (times, events), name, asked = _follow_up(study).T, quoted(study.name), request.horizon
    horizon = plain_number(asked.replace(",", ".")) if asked else _rounded(float(np.quantile(times, _USUAL_HORIZON)))
    if not horizon or not 0 < horizon <= times.max():
        cause = f"The horizon must be a time above 0 and within the follow-up of {name}"
        raise NeedsChoice(f"{cause}, which ends at {number(times.max(), 6)}.", Setting.HORIZON)
    if (count := int(events[times < horizon].sum())) < _LEAST_EVENTS:
        cause = f"{name} has {counted(count, 'event')} before the horizon of {number(horizon, 6)}"
        raise NeedsChoice(f"{cause}, and it takes at least {_LEAST_EVENTS}.", Setting.HORIZON)
    return Survival(request.status or "", request.positive or "", horizon, round_horizons(study))


def round_horizons(study: StudyRows) -> tuple[float, ...]:
    return tuple(sorted(set(map(_rounded, np.quantile(_follow_up(study)[:, 0], np.linspace(0.2, 1, 9)))) - {0}))


def _follow_up(study: StudyRows) -> Floats:
    return np.vstack([part.follow_up for part in study.parts if part.follow_up is not None])


def _rounded(time: float) -> float:
    """Returns the time rounded down to two digits."""
    step = 10.0 ** np.floor(np.log10(time) - 1) if time > 0 else 1
    return float(f"{np.floor(time / step + 1e-9) * step:.2g}")


def _calendar_factor(times: Floats, others: Floats) -> float:
    """Returns what brings the other times to the unit of the first, such as days to months."""
    usual, other = (float(np.quantile(values, _USUAL_HORIZON)) for values in (times, others))
    if not (usual and other) or 1 / _OTHER_UNITS < usual / other < _OTHER_UNITS:
        return 1.0
    factors = np.r_[_CALENDAR, 1 / _CALENDAR]
    return float(factors[np.abs(np.log(factors * other / usual)).argmin()])
