"""The way in for projects of versions 1 to 4, which kept neither a precedent nor decisions."""

import re
from dataclasses import replace

from engine.advice.cleaning.slips import slip_decision
from engine.advice.results.analysis import Analysis
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.notes import check_note, import_note
from engine.base.phrases import listed
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Apart, Kind
from engine.data.importing import read_studies
from engine.data.reading.features import apart_decision

_GAP_NOTE = re.compile(r"In .+, (-?\d+) was read as a mark for a missing value, in [\d,]+ cells? of (.+)\.")


def with_additions_marked(request: ImportRequest, names: list[str]) -> ImportRequest:
    """Marks the files that were added to the target, which those versions listed by name."""

    def marked(inputs: tuple[Input, ...]) -> tuple[Input, ...]:
        # A namesake that came later was another study's file.
        firsts = {
            next(source for source in inputs if source.name == name) for name in {source.name for source in inputs}
        }
        target = request.target or ""
        return tuple(
            replace(source, added_to=target) if source in firsts and source.name in names else source
            for source in inputs
        )

    return request.with_each(marked)


def with_reading_kept(request: ImportRequest, analysis: Analysis) -> ImportRequest:
    """Returns a request that still gives every column of the saved model, and reads its gap codes as gaps."""
    notes = filter(None, (_GAP_NOTE.fullmatch(note.text) for note in analysis.notes))
    codes = (f"{name}={note[1]}" for note in notes for name in re.findall(r'"([^"]+)"', note[2]))
    request = replace(request, gaps=tuple(dict.fromkeys([*request.gaps, *codes])))
    try:
        reading = read_studies(request, cautious=False)[0]
    except InputError:
        return request  # The saved answer opens all the same.
    present = {feature.key for feature in reading.features}
    used = analysis.predictor.features if analysis.predictor else ()
    lost = dict.fromkeys(feature.column_name for feature in used if feature.key not in present)
    # Those releases took "10 mg" and "120/80" for levels, and converted no part of a column.
    precedent = reading.request.precedent
    levels = {feature.key: Kind.CATEGORY for feature in used if feature.coding.kind is Kind.CATEGORY}
    precedent = precedent and replace(precedent, kinds={**precedent.kinds, **levels}, rescalings={})
    return replace(request, features=(*request.features, *lost), precedent=precedent)


def with_decisions(analysis: Analysis) -> Analysis:
    """Returns the analysis with a decision for each thing that it showed beside its answer."""
    shaping = analysis.shaping
    notes = [import_note(apart_decision(name, shaping.reasons.get(name, Apart.UNLIKE))) for name in shaping.set_apart]
    notes += (check_note(slip_decision(slip)) for slip in shaping.slips)
    if names := shaping.converted:
        text = f"A source seems to have {listed(names, 8)} in other units, which were converted to yours."
        notes.append(check_note(Decision(DecisionKind.UNITS, text, names, 0, (Undo("--keep-units"),), weighty=True)))
    return replace(analysis, notes=(*analysis.notes, *notes))
