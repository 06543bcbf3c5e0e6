"""Matches wavelengths that two files round differently, such as 1001.01532 and 1001.0153."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from engine.data.columns.profile import Profile
from engine.data.names import is_numeric_name

_SHARE_OF_A_STEP = 0.02
_SHARE_OF_THE_VALUE = 1e-4


def aligned(found: Profile, reference: Iterable[str]) -> Profile:
    """The profile, with the reference's key for each column that differs from it only by rounding."""
    if not (renamed := rounded_alike(found.columns, reference)):
        return found
    columns = (replace(column, key=renamed[key]) if key in renamed else column for key, column in found.columns.items())
    return Profile(found.table, {column.key: column for column in columns})


def rounded_alike(own: Collection[str], reference: Iterable[str]) -> dict[str, str]:
    """For each key that differs from one of the reference's only by rounding, that one."""
    known = set(filter(is_numeric_name, reference))
    unmatched = [key for key in own if key not in known and is_numeric_name(key)]
    if len(known) < 2 or not unmatched:
        return {}
    keys = sorted(known, key=float)
    grid = np.array([float(key) for key in keys])
    if not np.isfinite(grid).all():
        return {}
    steps = np.diff(grid)
    room = _SHARE_OF_A_STEP * np.minimum(np.append(steps, np.inf), np.insert(steps, 0, np.inf))
    room = np.minimum(room, _SHARE_OF_THE_VALUE * np.abs(grid))
    midpoints = grid[:-1] + steps / 2
    taken, renamed = set(own), {}
    for key in unmatched:
        place = np.searchsorted(midpoints, float(key))
        # Two whole numbers that differ are two names, as gene ids are.
        if abs(grid[place] - float(key)) <= room[place] and "." in key + keys[place] and keys[place] not in taken:
            renamed[key] = keys[place]
            taken.add(keys[place])
    return renamed
