"""Rows that stand more than once: exact copies and technical replicates."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha1

import numpy as np

from engine.advice import priors
from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.phrases import counted, joined, listed, quoted
from engine.data.studies import Study

KEEP_REPEATS = (Undo("--keep-repeats"),)


def feature_keys(studies: Sequence[Study]) -> list[Ints]:
    """Returns a number for each row that only rows of the same features share, where chance cannot explain that."""
    sizes, width = [study.size for study in studies], studies[0].features.shape[1]
    # A quick hash of a few of the columns usually shows that all rows differ.
    hashes = np.concatenate([_rough_hashes(study.features[:, :: 1 + width // 1000]) for study in studies])
    if np.diff(np.sort(hashes)).all():
        return np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    seen: dict[object, int] = {}
    keys = [np.array([seen.setdefault(_digest(row), len(seen)) for row in study.features]) for study in studies]
    if len(seen) == sum(sizes):
        return keys
    unique = np.split(len(seen) + np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    choices = zip(keys, unique, distinctive(studies), strict=True)
    return [by_features if is_distinctive else by_row for by_features, by_row, is_distinctive in choices]


def sample_keys(studies: Sequence[Study], keys: Sequence[Ints], *, mixed: bool) -> list[Ints]:
    """Returns the `feature_keys`, split so that only the rows that must be one sample share one.

    Two rows of a study that have their own ids are two samples, and so are two patients with the commonest answers.
    """
    together, ends = np.concatenate(keys), np.cumsum([study.size for study in studies])
    repeated = np.flatnonzero(np.bincount(together)[together] > 1)
    if not len(repeated):
        return list(keys)
    apart = np.zeros(len(together), bool)
    if mixed:
        apart[repeated] = _are_commonplace(np.vstack([study.features for study in studies]), repeated)
    for study, study_keys, start in zip(studies, keys, np.r_[0, ends], strict=False):
        first_ids: dict[int, str] = {}
        for row, (key, name) in enumerate(zip(study_keys.tolist(), study.ids or (), strict=False)):
            apart[start + row] |= bool(name) and first_ids.setdefault(key, name) != name
    return np.split(np.where(apart, together.max() + 1 + np.arange(len(together)), together), ends[:-1])


def _are_commonplace(features: Floats, rows: Ints) -> Flags:
    """Returns whether chance could repeat each of these rows. Answers go together, so only measurements count."""
    expected = np.full(len(rows), len(features) ** 2 / 2)
    for column in features.T:
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(counts) > priors.MOST_GRADES:
            expected *= counts[places[rows]] / len(features)
    return expected >= priors.CHANCE_COPIES


def _rough_hashes(rows: Floats) -> Ints:
    """Returns a hash of each row. The bytes are swapped, since the last ones of a whole number are all 0."""
    weights = np.random.default_rng(0).integers(1 << 62, size=rows.shape[1])
    return np.einsum("ij,j->i", (rows + 0.0).view(np.int64).byteswap(inplace=True), weights)


def _digest(row: Floats) -> bytes:
    return sha1((row + 0.0).data, usedforsecurity=False).digest()


def distinctive(studies: Sequence[Study]) -> list[bool]:
    """Returns whether each study's features tell its samples apart. One that lacks some has only its own to do so."""
    together = not _copies_arise_by_chance(studies)
    return [together and (study.lacks is None or not _copies_arise_by_chance([study])) for study in studies]


def _copies_arise_by_chance(studies: Sequence[Study]) -> bool:
    """Returns True for a few features with a few levels each, as in a design, and for rare markers."""
    size = sum(study.size for study in studies)
    expected = size * (size - 1) / 2
    for place in range(studies[0].features.shape[1]):
        _, counts = np.unique(np.concatenate([study.features[:, place] for study in studies]), return_counts=True)
        expected *= (counts**2).sum() / size**2
        if expected < priors.CHANCE_COPIES:
            return False
    return True


def select(study: Study, kept: Flags) -> Study:
    if kept.all():
        return study
    return _with_rows(replace(study, features=study.features[kept], outcome=study.outcome[kept]), np.flatnonzero(kept))


def samples_of(study: Study, rows: Flags) -> tuple[tuple[str, str], ...]:
    """Returns the study's name and the sample's for each of these rows, as a decision lists them."""
    return tuple(dict.fromkeys((study.name, study.name_of(row)) for row in np.flatnonzero(rows).tolist()))


def _with_rows(study: Study, rows: Ints) -> Study:
    """Returns the study with the labels, covariates and follow-up of these rows."""
    ids, groups, places = (
        labels and tuple(labels[row] for row in rows.tolist()) for labels in (study.ids, study.groups, study.places)
    )
    covariates = None if study.covariates is None else study.covariates[rows]
    follow_up = None if study.follow_up is None else study.follow_up[rows]
    return replace(study, ids=ids, groups=groups, places=places, covariates=covariates, follow_up=follow_up)


def first_copies(studies: Sequence[Study], *, mixed: bool) -> tuple[list[Study], list[Finding]]:
    """Keeps each row unless an earlier one, of any study, is the same sample with the same outcome."""
    owners: dict[tuple[int, float], int] = {}
    distinct, notes, samples = [], list[Finding](), sample_keys(studies, feature_keys(studies), mixed=mixed)
    seen: set[int] = set()
    for number, (study, keys) in enumerate(zip(studies, samples, strict=True)):
        kept, origins = np.ones(study.size, bool), set()
        for row, pair in enumerate(zip(keys.tolist(), study.outcome.tolist(), strict=True)):
            if pair in owners:
                kept[row] = False
                origins.add(owners[pair])
            owners.setdefault(pair, number)
        # Where most repeated samples have another outcome, as in a design that is run twice, equal ones are luck.
        again = study.size - len(set(keys.tolist()) - seen)
        seen.update(keys.tolist())
        if 2 * np.count_nonzero(~kept) <= again:
            kept[:] = True
        else:
            where = joined(
                ["the same study" if origin == number else quoted(studies[origin].name) for origin in sorted(origins)]
            )
            count = int((~kept).sum())
            text = (
                f"In {quoted(study.name)}, {counted(count, 'row')} duplicated a row of {where} exactly. "
                "Each is counted once, since copies make a model look better than it is."
            )
            notes.append(_merging(text, count, study, ~kept))
        distinct.append(select(study, kept))
    return distinct, notes


def average_replicates(study: Study, samples: Ints) -> tuple[Study, list[Finding]]:
    """Returns one row for each sample and outcome value, if nearly every sample's rows repeat one value."""
    repeated = np.count_nonzero(np.bincount(samples) > 1)
    if not repeated:
        return study, []
    pairs, rows, counts = np.unique(np.c_[samples, study.outcome], axis=0, return_inverse=True, return_counts=True)
    conflicts = np.flatnonzero(np.bincount(pairs[:, 0].astype(int)) > 1)
    if counts.max() == 1 or len(conflicts) > priors.CONFLICTING * repeated:
        return study, []
    features = np.zeros((len(counts), study.features.shape[1]))
    np.add.at(features, rows, study.features)
    by_name = np.argsort(list(map(study.name_of, range(study.size))), kind="stable")
    named_after = by_name[np.unique(rows[by_name], return_index=True)[1]]
    note = (
        f"The {study.size:,} rows of {quoted(study.name)} are repeat measurements of {len(set(samples)):,} samples, "
        "and were averaged. Sizes count samples, and errors are for samples that are measured and averaged alike."
    )
    if names := sorted({study.name_of(row) for row in np.flatnonzero(np.isin(samples, conflicts)).tolist()}):
        note += f" The rows of {listed(names)} disagree on the outcome, and were kept apart. Check which is right."
    averaged = _with_rows(replace(study, features=features / counts[:, None], outcome=pairs[:, 1]), named_after)
    return averaged, [_merging(note, study.size - averaged.size, study, counts[rows] > 1)]


def _merging(text: str, count: int, study: Study, rows: Flags) -> Decision:
    return Decision(DecisionKind.REPEATS, text, (), count, KEEP_REPEATS, weighty=True, samples=samples_of(study, rows))
