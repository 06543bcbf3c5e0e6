"""From the user's choices and the tables to a reading. Each step returns a new value, and none changes the choices."""

from dataclasses import replace

from engine.base.decisions import Decision, Finding
from engine.base.inputs import Input
from engine.data.cells.spelling import spell_number
from engine.data.choices.request import NEW_STUDY, ImportRequest, Precedent
from engine.data.choices.roles import GROUP, check_values
from engine.data.columns.column import Apart, Kind
from engine.data.columns.follow_up import statuses_of
from engine.data.columns.gap_codes import Blanked
from engine.data.columns.outcomes import Classes
from engine.data.columns.profile import Profile
from engine.data.names import study_key
from engine.data.reading.classes import every_class, settle_classes
from engine.data.reading.evidence.batches import check_study_column, confounded_batches, predictive_sites, site_decision
from engine.data.reading.evidence.class_codings import with_one_coding
from engine.data.reading.evidence.far_values import gap_decisions, learn_gap_codes, outcome_nines
from engine.data.reading.evidence.groups import GroupFinder, group_decision
from engine.data.reading.evidence.mixed_scales import learn_rescalings
from engine.data.reading.evidence.pooled_rows import PooledRows
from engine.data.reading.evidence.screening import designed_steps, screen
from engine.data.reading.features import choose_features
from engine.data.reading.guesses import loose_without_role, with_roles, without_absent_names
from engine.data.reading.inputs import Tables
from engine.data.reading.one_kind import kinds_in, marks_read_as_levels, with_one_kind
from engine.data.reading.one_unit import with_one_unit
from engine.data.reading.reading import Reading, StudyTables
from engine.data.reading.trace import Trace
from engine.data.rows.chosen_rows import with_chosen_rows
from engine.data.rows.dataset import Dataset, with_gaps_for, with_rescalings
from engine.data.rows.sample_sheets import join
from engine.data.rows.split_studies import StudyRows, split_rows
from engine.data.rows.target_first import target_first
from engine.data.rows.times import with_pseudo_values

_MOST_ROWS = 4000
"""So many rows show two scales in a column as well as all would."""


def resolve(
    tables: Tables, trace: Trace, *, forgiving: bool = False, cautious: bool = True
) -> tuple[Reading, StudyTables]:
    """Returns the reading. If `forgiving`, it guesses anew a name that the files lack. If `cautious`, it asks."""
    choices = without_absent_names(tables.choices, tables.profiles) if forgiving else tables.choices
    check_values(choices)
    datasets, profiles, on_units = joined(tables.profiles, choices, trace)
    request, datasets, on_roles = with_roles(datasets, choices, tables.summaries, trace)
    findings = [*tables.findings, *on_units, *(note for dataset in datasets for note in dataset.notes), *on_roles]

    request, datasets, classes, on_cells = _read_cells(datasets, request, forgiving=forgiving, cautious=cautious)
    trace.request, trace.datasets, trace.classes = request, datasets, classes
    trace.rows, on_rows = studies, on_rows = split_rows(datasets, request, classes)
    if cautious and classes and choices.study is None:
        check_study_column(datasets, studies, request)
    if forgiving:
        request = _without_absent_targets(request, studies)
    lists = [profiles[source] for source in choices.samples if source.added_to]
    summarised = [summary.study for summary in tables.summaries]
    rows, on_target = target_first(studies, lists, summarised, request, classes, on_rows)
    trace.request = request = replace(request, target=rows[0].name if rows[0].parts else NEW_STUDY)
    findings += on_cells + on_target

    survival = None
    if request.status:
        rows, survival, on_times = with_pseudo_values(rows, request)
        trace.request = request = replace(request, horizon=spell_number(survival.horizon))
        findings += on_times
    reading, study_tables = _choose_uses(datasets, rows, request, trace, cautious=cautious)
    findings += reading.findings
    reading = replace(reading, classes=None if survival else classes, survival=survival, findings=tuple(findings))
    settled = replace(reading.request, untried=())
    return replace(reading, request=settled, every_class=every_class(datasets, request)), study_tables


def joined(
    as_read: dict[Input, Profile], choices: ImportRequest, trace: Trace
) -> tuple[list[Dataset], dict[Input, Profile], list[Decision]]:
    """Returns each data file's chosen rows beside their sample sheets, and every table in one kind and one unit."""
    profiles, on_units = with_one_unit(with_one_kind(as_read, choices), choices)
    trace.profiles = profiles
    sheets = [profiles[source] for source in choices.samples if not source.added_to]
    trace.unchosen = trace.datasets = join([profiles[source] for source in choices.files], sheets, choices)
    trace.datasets = datasets = with_chosen_rows(trace.unchosen, choices.only)
    return datasets, profiles, on_units


def _without_absent_targets(request: ImportRequest, studies: list[StudyRows]) -> ImportRequest:
    present = {study_key(study.name) for study in studies}
    if request.target and study_key(request.target) not in present:
        request = replace(request, target=None)
    return replace(request, more_targets=tuple(name for name in request.more_targets if study_key(name) in present))


def _read_cells(
    datasets: list[Dataset], request: ImportRequest, *, forgiving: bool, cautious: bool
) -> tuple[ImportRequest, list[Dataset], Classes | None, list[Finding]]:
    """Settles the outcome's classes, and then what only the outcome can show: gap codes, designed steps and scales."""
    precedent, blanked = request.precedent, Blanked()
    codes = precedent.gap_codes if precedent else outcome_nines(datasets, request, cautious=cautious)
    datasets = with_gaps_for(datasets, codes.without(request.reals), blanked)
    datasets, on_codings = with_one_coding(datasets, request, cautious=cautious)
    request, classes, findings = settle_classes(datasets, request, forgiving=forgiving)

    pooled = PooledRows(split_rows(datasets, request, classes)[0])
    learnt, kept = learn_gap_codes(datasets, request, pooled, codes, cautious=cautious and not precedent)
    if not precedent:
        codes, steps = learnt, dict.fromkeys(designed_steps(datasets[0], request, pooled), Kind.NUMBER)
        datasets = with_gaps_for(
            [dataset.with_kinds(steps) for dataset in datasets], codes.without(request.reals), blanked
        )
        rescalings = learn_rescalings(
            datasets, request, PooledRows(split_rows(datasets, request, classes)[0], _MOST_ROWS)
        )
    else:
        rescalings = dict(precedent.rescalings)
    unit = next((outcome.identity.unit for dataset in datasets if (outcome := dataset.find(request.outcome or ""))), "")
    others = precedent.others if precedent else {}
    request = replace(request, precedent=Precedent(kinds_in(datasets), codes, rescalings, unit, others))
    datasets, on_scales = with_rescalings(datasets, request.rescalings)
    findings += [*on_codings, *gap_decisions(blanked), *kept, *on_scales, *marks_read_as_levels(datasets)]
    return request, datasets, classes, findings


def _choose_uses(
    datasets: list[Dataset], rows: list[StudyRows], request: ImportRequest, trace: Trace, *, cautious: bool
) -> tuple[Reading, StudyTables]:
    """Settles which columns are features, covariates and the group."""
    datasets, pooled = _target_tables_first(datasets, rows), PooledRows(rows)
    first, findings = datasets[0], list[Finding]()
    sites = [] if request.numbers_only else predictive_sites(first, request, pooled)
    findings += map(site_decision, sites)
    apart = screen(first, rows, request, sites) | _statuses_of_further_outcomes(first, request)
    selection = choose_features(datasets, request, apart, sites)
    if request.group is None:
        trace.request = request = replace(request, group=GroupFinder(pooled, selection, request).guess())
        if request.group:
            selection = choose_features(datasets, request, apart, sites)
            findings.append(group_decision(request.group))
    shared_groups = True
    if name := request.group:
        group = next((dataset for dataset in datasets if dataset.find(name)), first).require(name, GROUP.setting)
        shared_groups = GroupFinder(pooled, selection, request).spans_studies(group)
    reading = Reading(
        request,
        tuple(selection.features),
        tuple(selection.covariates),
        set_apart=selection.set_apart,
        confounded=tuple(confounded_batches(first, request, pooled, sites, cautious=cautious)),
        shared_groups=shared_groups,
        mixed=selection.mixed,
        findings=(*findings, *selection.findings),
    )
    return reading, StudyTables(rows, selection.offered, tuple(selection.matchings))


def _statuses_of_further_outcomes(dataset: Dataset, request: ImportRequest) -> dict[str, Apart]:
    """Returns the columns that say how another outcome's time ended. They are part of it, and so no features."""
    free = loose_without_role(dataset, request)
    times = filter(None, map(dataset.find, request.more_outcomes))
    return {status.key: Apart.LATER for time in times for status in statuses_of(time, free)[0]}


def _target_tables_first(datasets: list[Dataset], rows: list[StudyRows]) -> list[Dataset]:
    """Puts first the table that sets the features: that with most of the target's rows, unless it was added."""
    target = rows[0]
    target_parts = sorted(
        target.parts if target.size else target.unmeasured,
        key=lambda part: (bool(part.dataset.table.input.added_to), -len(part.rows)),
    )
    others = sorted((part for study in rows[1:] for part in study.parts), key=lambda part: datasets.index(part.dataset))
    return list(dict.fromkeys(part.dataset for part in target_parts + others))
