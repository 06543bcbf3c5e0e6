"""A small simulated pair of studies, whose names would do harm if they were taken for anything but text."""

from functools import cache

import numpy as np
import pandas as pd

from engine.advice.analyse import analyse
from engine.advice.several.answers import Answer
from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest
from engine.data.importing import run_import
from engine.presentation.model_tables import predict
from engine.project.project import Project

OUTCOME, TARGET, SOURCE, FEATURE = "<i>y</i>", "../x", "<b>x</b>", "=1+1"
ROLES = {"outcome": OUTCOME, "study": "site", "target": TARGET, "id": "id"}
OPTIONS = [word for role, name in ROLES.items() for word in (f"--{role}", name)]


def lab_table(features=12, sizes=(24, 40), seed=0):
    rng, count = np.random.default_rng(seed), sum(sizes)
    rows = rng.normal(size=(count, features))
    outcome = 10 + rows @ np.random.default_rng(0).normal(size=features) / np.sqrt(features) + rng.normal(0, 0.4, count)
    units = 10.0 ** (np.arange(features) % 5 - 2)
    table = pd.DataFrame(((rows + 5) * units).round(5), columns=[FEATURE, *(f"f{j}" for j in range(1, features))])
    labels = {"id": [f"sample-{i}" for i in range(count)], "site": np.repeat([TARGET, SOURCE], sizes)}
    return pd.concat([pd.DataFrame(labels | {OUTCOME: outcome.round(4)}), table], axis=1)


def imported(table, *others, **roles):
    source = Input("lab.csv", table.to_csv(index=False).encode())
    state = run_import(ImportRequest((source, *map(Input.from_path, others)), **ROLES | roles))
    if state.problem:
        raise state.problem
    return state


def predicted(new, analysis):
    return predict(new, Answer(ImportRequest(()), analysis).model)


@cache
def lab_project():
    state = imported(lab_table())
    return Project(state.request, analysis=analyse(state.studies))
