"""Judges one analysis of simulated studies against the truth."""

from dataclasses import dataclass

import numpy as np

from engine.advice.analyse import analyse
from engine.advice.results.analysis import Evidence
from engine.advice.results.options import Options
from engine.base.memo import Memo
from engine.base.strategies import Strategy
from tests.known_truth import Setting, World, together


@dataclass(frozen=True)
class Trial:
    snr_covered: bool
    ssr_covered: bool
    rmse_covered: bool
    share_miss: float
    """Of the signal's share of the variance, SNR / (1 + SNR)."""
    ssr_miss: float
    lasso_share_miss: float
    lasso_ssr_miss: float
    strategy: Strategy
    pools: bool
    strong: bool
    right: bool
    error_ratio: float
    """Of the recommended model to ridge on the target alone."""


def trial(setting, seed):
    world = World(setting, seed)
    studies = world.studies()
    analysis, rivals = analyse(studies, memo=(memo := Memo())), (Strategy.TARGET_ONLY, Strategy.POOLED)
    errors = {s: world.error(analyse(studies, options=Options(strategy=s), memo=memo).predictor) for s in rivals}
    advice, snr, ssr, lasso = analysis.recommendation, analysis.snr, analysis.sources[0].ssr, analysis.debiased_lasso
    error, share = world.error(analysis.predictor), world.snr / (1 + world.snr)
    rejected = Strategy.TARGET_ONLY if advice.sources or advice.strategy is Strategy.MEAN_ONLY else Strategy.POOLED
    return Trial(
        snr_covered=snr.low <= world.snr <= snr.high,
        ssr_covered=ssr.low <= world.ssr <= ssr.high,
        rmse_covered=advice.rmse.low <= np.sqrt(error) <= advice.rmse.high,
        share_miss=abs(snr.value / (1 + snr.value) - share),
        ssr_miss=abs(ssr.value - world.ssr),
        lasso_share_miss=abs(lasso.snr / (1 + lasso.snr) - share),
        lasso_ssr_miss=abs(lasso.ssr["source"] - world.ssr),
        strategy=advice.strategy,
        pools=bool(advice.sources),
        strong=advice.evidence is Evidence.STRONG,
        right=error < errors[rejected],
        error_ratio=error / errors[Strategy.TARGET_ONLY],
    )


BAD_SOURCES = {
    "Unrelated": lambda world: world.study("bad", 300, world.direction(world.setting.snr)),
    "Pure noise": lambda world: world.study("bad", 300, 0 * world.coefficients, noise=2),
    "Sign flipped": lambda world: world.study("bad", 300, -world.shifted()),
    "Ten times noisier": lambda world: world.study("bad", 300, world.shifted(), noise=10),
    "Outcome times 1,000": lambda world: world.study("bad", 300, 1000 * world.shifted(), noise=1000),
}


def beside_a_good_source(kind, seed, features=200):
    """The error with both sources over that with the good one alone, and whether each was kept."""
    world = World(Setting(features, target_size=40, source_size=120, ssr=0.1, neighbour_correlation=0.7), seed)
    studies = world.studies()
    both = analyse(together(*studies.all, BAD_SOURCES[kind](world)))
    return world.error(both.predictor) / world.error(analyse(studies).predictor), [
        source.keep for source in both.sources
    ]
