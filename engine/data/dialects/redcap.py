"""REDCap's export, which ends each form with a column in which 2 says that it is complete."""

from engine.data.cells.table import Hint, Table

_STATES = {"", "0", "1", "2", "incomplete", "unverified", "complete"}


def hints(table: Table) -> dict[str, Hint]:
    found = {}
    for place, title in enumerate(table.header):
        name = title.casefold()
        if name.startswith("redcap_repeat_") or (name.endswith(("_complete", "complete?")) and _is_state(table, place)):
            found[title] = Hint.BOOKKEEPING
    return found


def _is_state(table: Table, place: int) -> bool:
    labels = {label.casefold() for label in table.texts(table.distinct(place)[0])}
    return labels <= _STATES and bool(labels & {"2", "complete"})
