"""A source that holds the target's own samples, with the same outcome values."""

import numpy as np

from engine.advice.analyse import analyse
from engine.advice.results.options import Options
from engine.base.memo import Memo
from engine.base.strategies import Strategy
from tests.known_truth import SETTINGS, World


def test_the_copies_do_not_double_the_claimed_gain():
    claimed, true = [], []
    for seed in (1, 2, 3, 5, 6, 8):
        world, memo = World(SETTINGS["Shared, outcome repeated"], [seed, 10]), Memo()
        studies = world.studies()
        pooled, alone = (
            analyse(studies, options=Options(strategy=strategy), memo=memo)
            for strategy in (Strategy.POOLED_WITH_SHIFT, Strategy.TARGET_ONLY)
        )
        claimed.append(pooled.pooling.gain.value)
        true.append(1 - np.sqrt(world.error(pooled.predictor) / world.error(alone.predictor)))
    assert np.mean(claimed) < np.mean(true) + 0.08
