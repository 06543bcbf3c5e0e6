"""The menu of a column's header: its role, and the kind of value that it holds."""

from functools import partial

from engine.data.choices import edits, roles
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column
from engine.presentation.importing.preview import FileView, Overview
from engine.presentation.text.picks import Pick, RequestEdit

_MEANINGS = {
    roles.OUTCOME: "what to predict",
    roles.MORE_OUTCOMES: "predict it too",
    roles.FEATURE: "predict from it",
    roles.COVARIATE: "adjust for it, as for age or sex",
    roles.STATUS: "says whether the event happened",
    roles.STUDY: "names each row's study",
    roles.ID: "names each sample",
    roles.GROUP: "names rows that belong together, such as a cage's",
    roles.IGNORE: "do not use it",
}


def column_picks(overview: Overview, view: FileView, columns: list[Column]) -> list[Pick]:
    """Returns the changes on offer. Of several columns, those with a role of their own are spared."""
    if not columns or view.kind == "models":
        return []
    picks = _role_picks(overview, view, columns[0]) if len(columns) == 1 else _use_picks(view, columns)
    names, held = view.changeable(columns, to_features=False), {column.kind for column in columns}
    for word, kind in roles.KINDS.items():
        change = RequestEdit("the change of kind", partial(edits.with_kind, names=names, kind=word))
        picks.append(Pick(kind.value.capitalize(), change, held == {kind}, "Holds"))
    return picks


def _role_picks(overview: Overview, view: FileView, column: Column) -> list[Pick]:
    use = view.roles[view.columns.index(column)]
    return [
        Pick(
            f"{role.label}: {meaning}",
            RequestEdit("the change of role", partial(_with_role, role=role, name=column.name)),
            use == role.label.lower(),
        )
        for role, meaning in _MEANINGS.items()
        if role not in (roles.STATUS, roles.MORE_OUTCOMES) or role.key in overview.choices
    ]


def _with_role(request: ImportRequest, role: roles.Role, name: str) -> ImportRequest:
    """Returns the request in which the column has the role. To give it the role again would take it away."""
    return request if name in role.names(request) else edits.with_role(request, role.key, name)


def _use_picks(view: FileView, columns: list[Column]) -> list[Pick]:
    picks = []
    for text, used in (("Use these as features", True), ("Leave these out", False)):
        names = view.changeable(columns, to_features=used)
        change = RequestEdit("the change of features", partial(edits.with_features, names=names, used=used))
        picks.append(Pick(text, change))
    return picks
