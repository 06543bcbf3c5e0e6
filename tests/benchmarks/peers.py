"""What a competent analyst would try: the field's usual preparation, and then tuned ridge, PLS or a forest."""

import numpy as np
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold


def snv_and_slope(rows):
    return savgol_filter(zscore(rows, axis=1), 11, 2, deriv=1)


def logged_shares(rows):
    return np.log(rows / rows.sum(axis=1, keepdims=True) + 1e-5)


def tuned(rows, outcome, ids, each_setting):
    """The place of the setting with the least error in five folds, which keep a sample's rows together."""
    errors = 0
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(rows, groups=ids):
        errors += ((each_setting(rows[train], outcome[train], rows[test]) - outcome[test, None]) ** 2).sum(axis=0)
    return int(np.argmin(errors))


def ridge(rows, outcome, ids):
    penalties = rows.var(axis=0).mean() * np.logspace(-4, 6, 21)

    def each_penalty(rows, outcome, new):
        return Ridge(penalties, solver="svd").fit(rows, np.tile(outcome[:, None], len(penalties))).predict(new)

    return Ridge(penalties[tuned(rows, outcome, ids, each_penalty)]).fit(rows, outcome).predict


def pls(rows, outcome, ids):
    def each_count(own, values, new):
        fit = PLSRegression(min(20, rows.shape[1], len(rows) // 2), scale=False).fit(own, values)
        return values.mean() + np.cumsum(fit.transform(new) * fit.y_loadings_[0], axis=1)

    return PLSRegression(1 + tuned(rows, outcome, ids, each_count), scale=False).fit(rows, outcome).predict


def forest(rows, outcome, ids):
    trees = RandomForestRegressor(100, max_features="sqrt", min_samples_leaf=2, random_state=0)
    return trees.fit(rows, outcome).predict


PEERS = {
    "Ridge": (ridge, 1),
    "Stacked ridge": (ridge, None),
    "Stacked PLS": (pls, None),
    "Forest": (forest, 1),
    "Stacked forest": (forest, None),
}


def predictions(studies, new, prepare):
    """By each peer. "Stacked" ones get all studies, each less its own means. Spectra are not scaled."""
    parts = [prepare(study.features) for study in studies]
    centred = [part - part.mean(axis=0) for part in parts]
    spread = np.vstack(centred).std(axis=0)
    spread = spread.mean() if prepare is snv_and_slope else np.where(spread > 1e-12, spread, np.inf)
    outcomes, level = [study.outcome - study.outcome.mean() for study in studies], studies[0].outcome.mean()
    new, found = (prepare(new) - parts[0].mean(axis=0)) / spread, {"Mean": np.full(len(new), level)}
    for name, (method, count) in PEERS.items():
        ids = np.concatenate([study.ids for study in studies[:count]])
        found[name] = level + method(np.vstack(centred[:count]) / spread, np.concatenate(outcomes[:count]), ids)(new)
    return {name: values.clip(0, 1) if set(studies[0].outcome) == {0, 1} else values for name, values in found.items()}
