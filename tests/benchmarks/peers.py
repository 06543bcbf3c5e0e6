"""What a competent analyst would try: the field's usual preparation, and then tuned ridge, PLS or a forest."""

import numpy as np
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold


def snv_and_slope(rows):
    return savgol_filter(zscore(rows, axis=1), 11, 2, deriv=1)


def logged_shares(rows):
    return np.log(rows / rows.sum(axis=1, keepdims=True) + 1e-5)


def ridge(rows, outcome):
    return RidgeCV(np.logspace(-4, 6, 30)).fit(rows, outcome).predict


def pls(rows, outcome):
    """The number of components is chosen by five folds."""
    most, errors = min(15, rows.shape[1], len(rows) // 2), 0
    for train, test in KFold(5, shuffle=True, random_state=0).split(rows):
        fit = PLSRegression(most, scale=False).fit(rows[train], outcome[train])
        nested = outcome[train].mean() + np.cumsum(fit.transform(rows[test]) * fit.y_loadings_[0], axis=1)
        errors += ((nested - outcome[test, None]) ** 2).sum(axis=0)
    return PLSRegression(1 + int(np.argmin(errors)), scale=False).fit(rows, outcome).predict


def forest(rows, outcome):
    trees = RandomForestRegressor(100, max_features="sqrt", min_samples_leaf=2, random_state=0)
    return trees.fit(rows, outcome).predict


def predictions(studies, new, prepare):
    """By each peer. "Stacked" ones get all studies, each less its own means."""
    parts = [prepare(study.features) for study in studies]
    centred = [part - part.mean(axis=0) for part in parts]
    spread = np.vstack(centred).std(axis=0)
    spread[spread < 1e-12] = np.inf
    outcomes, level = [study.outcome - study.outcome.mean() for study in studies], studies[0].outcome.mean()
    new, found = (prepare(new) - parts[0].mean(axis=0)) / spread, {}
    for name, method, count in (
        ("Ridge", ridge, 1),
        ("Stacked ridge", ridge, None),
        ("Stacked PLS", pls, None),
        ("Forest", forest, 1),
        ("Stacked forest", forest, None),
    ):
        found[name] = level + method(np.vstack(centred[:count]) / spread, np.concatenate(outcomes[:count]))(new)
    if set(studies[0].outcome) == {0, 1}:
        found = {name: values.clip(0, 1) for name, values in found.items()}
    return {"Mean": np.full(len(new), level)} | found
