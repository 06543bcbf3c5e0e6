"""A small simulated study, and ways to save, load and compare it."""

import numpy as np
import pandas as pd

from engine.base.inputs import Input, ReadOptions
from engine.data.assembly.new_samples import load_new_samples
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies, read_studies

ROLES = {"outcome": "protein", "study": "site", "target": "Zürich", "id": "sample"}


def study_table(seed=0, features=8, sizes=(8, 12)):
    rng = np.random.default_rng(seed)
    size = sum(sizes)
    labels = {
        "sample": [f"S{row:02d}" for row in range(size)],
        "site": ["Zürich"] * sizes[0] + ["Lyon"] * sizes[1],
        "protein": rng.normal(12, 2, size).round(2),
    }
    names = [str(1100 + 2 * place) for place in range(features)]
    return pd.concat(
        [pd.DataFrame(labels), pd.DataFrame(rng.normal(size=(size, features)).round(4), columns=names)], axis=1
    )


def csv(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def with_cell(table, row, column, value):
    changed = table.astype(object)
    changed.loc[row, column] = value
    return changed


def file(content, name="data.csv", **options):
    if isinstance(content, pd.DataFrame):
        content = csv(content)
    return Input(name, content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def request(*contents, **choices):
    return ImportRequest(tuple(each if isinstance(each, Input) else file(each) for each in contents), **choices)


def load(*contents, **choices):
    """With the usual roles, unless they are given."""
    return load_studies(request(*contents, **ROLES | choices))


def guess(*contents, **choices):
    return load_studies(request(*contents, **choices))


def asking(*contents, **choices):
    """As `load`, but a doubt is a question."""
    return read_studies(request(*contents, **ROLES | choices))[1]


def new_samples(content, asked):
    """As the studies of this request are read."""
    return load_new_samples(content if isinstance(content, Input) else file(content), read_studies(asked)[0])


def by_id(studies, feature):
    place = studies.feature_names.index(feature)
    return {
        name: value for study in studies.all for name, value in zip(study.ids, study.features[:, place], strict=True)
    }


def assert_holds(studies, table):
    """The studies hold exactly the table's numbers, each with its own sample."""
    assert len(studies.feature_names) == table.shape[1] - 3
    assert {study.name: study.size for study in studies.all} == table.site.value_counts().to_dict()
    for study in studies.all:
        rows = table.set_index("sample").loc[list(study.ids)]
        np.testing.assert_array_equal(study.outcome, rows.protein)
        np.testing.assert_array_equal(study.features, rows[list(studies.feature_names)])


def assert_same(first, second):
    for one, other in zip(first.all, second.all, strict=True):
        np.testing.assert_array_equal(one.features, other.features)
        np.testing.assert_array_equal(one.outcome, other.outcome)


def said(studies):
    return " ".join(note.text for note in studies.notes)


def with_features(values, names, seed=0, sizes=None):
    """A table of these features, whose outcome has nothing to do with them."""
    labels = study_table(seed, 0, sizes or (len(values) // 2, len(values) - len(values) // 2))
    return pd.concat([labels, pd.DataFrame(values, columns=names)], axis=1)


def by_sample(studies, field):
    """A field of the studies that has one entry a row."""
    return {name: value for study in studies.all for name, value in zip(study.ids, getattr(study, field), strict=True)}
