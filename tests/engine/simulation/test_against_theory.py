"""Theory against simulation, for each thing that a scenario can say. Neither side knows the other's risks."""

from dataclasses import replace

import numpy as np
import pytest

from engine.base.strategies import Strategy
from engine.simulation.run import simulate
from engine.theory.cases import Cases
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import WITH_THEORY, Distribution, Scenario, Source, Sweep, Tuning
from tests.refitting import refit

BOTH_SIDES = Sweep(Parameter.SOURCE_SIZE, (0, 30, 260))
BASE = Scenario(120, 40, 5.0, (Source(30, 0.3),), sweep=BOTH_SIDES, replicates=120, seed=1)
RIDGE = replace(BASE, penalty=15.0, strategies=WITH_THEORY)
THREE = (Source(10, 0.1), Source(20, 0.8, noise=3), Source(15, 0.4, noise=0.5))
SPECTRA = {
    "band_shares": (1, 2),
    "target_variances": (0.5, 1.5),
    "sources": (Source(30, 0.3, variances=(4, 0.25)),),
}
ONE_AXIS = {"band_shares": (1, 119), "target_variances": (3, 0.5), "signal_shares": (2, 1), "shift_shares": (0, 1)}
MEANS = {"target_mean": 1.0, "mean_angle": 60.0, "sources": (Source(30, 0.2, mean=5.0),)}

EXACT = {
    "model shift": BASE,
    "no source rows and no signal": replace(BASE, snr=0.0),
    "target size": replace(BASE, sweep=Sweep(Parameter.TARGET_SIZE, (0, 2, 60, 105, 200))),
    "features": replace(BASE, sweep=Sweep(Parameter.FEATURES, (8, 20, 55, 100, 50_000))),
    "sources with aligned shifts": replace(BASE, sources=THREE, shift_angle=0.0),
    "sources with opposed shifts": replace(BASE, sources=THREE, shift_angle=120.0),
    "shift against the signal": replace(BASE, shift_signal_angle=160.0),
    "equal ensemble weights": replace(BASE, equal_ensemble_weights=True),
    "weights by hand": replace(BASE, ensemble_weights=(3, 1)),
    "few features matter": replace(BASE, band_shares=(1, 9), target_variances=(1, 1), signal_shares=(1, 0)),
    "scaled features": replace(BASE, target_variances=(7.0,)),
}

LARGE_SAMPLE = {
    "ridge": RIDGE,
    "best penalty": replace(RIDGE, penalty=Tuning.BEST),
    "leave-one-out penalty": replace(BASE, features=200, target_size=150, penalty=Tuning.LEAVE_ONE_OUT, replicates=25),
    "leave-one-out from a drawn spectrum": replace(
        BASE, features=400, target_size=150, penalty=Tuning.LEAVE_ONE_OUT, replicates=25, **MEANS
    ),
    "penalty sweep": replace(RIDGE, sweep=Sweep.between(Parameter.PENALTY, 0, 300, 13)),
    "SNR sweep": replace(RIDGE, penalty=Tuning.BEST, sweep=Sweep(Parameter.SNR, (0.5, 5, 50))),
    "SSR sweep": replace(RIDGE, sweep=Sweep(Parameter.SSR, (0, 0.5, 3))),
    "feature sweep": replace(RIDGE, sweep=Sweep(Parameter.FEATURES, (50, 70, 200)), **MEANS),
    "feature sweep with bands": replace(RIDGE, sweep=Sweep(Parameter.FEATURES, (60, 150)), **SPECTRA),
    "unequal noise": replace(RIDGE, sources=THREE, shift_angle=40.0, penalty=Tuning.BEST),
    "covariate and model shift": replace(BASE, **SPECTRA),
    "covariate shift, ridge": replace(RIDGE, **SPECTRA),
    "test covariance": replace(RIDGE, test_variances=(3, 0.2), **SPECTRA),
    "constant features": replace(BASE, features=240, band_shares=(1, 1), target_variances=(1, 0), replicates=30),
    "random effects": replace(BASE, **MEANS),
    "fixed effects": replace(BASE, signal_mean_angle=20.0, **MEANS),
    "fixed effects, best penalty": replace(
        BASE, signal_mean_angle=20.0, penalty=Tuning.BEST, **MEANS, test_variances=(2,)
    ),
    "signal in the strong band": replace(RIDGE, signal_shares=(0, 1), **SPECTRA),
    "signal and shift in opposite bands": replace(RIDGE, signal_shares=(1, 0), shift_shares=(1, 9), **SPECTRA),
    "chosen bands, no penalty": replace(BASE, signal_shares=(1, 0), shift_shares=(0, 1), **SPECTRA),
    "chosen bands, best penalty": replace(RIDGE, penalty=Tuning.BEST, shift_signal_angle=130.0, **ONE_AXIS),
    "chosen bands, fixed effects": replace(BASE, signal_mean_angle=40.0, **MEANS, **ONE_AXIS),
    "a penalty for each study": replace(RIDGE, ensemble_penalties=(0, 90)),
    "penalties by hand beside leave-one-out": replace(
        BASE, features=200, target_size=150, penalty=Tuning.LEAVE_ONE_OUT, ensemble_penalties=(3, 900), replicates=25
    ),
    "penalties by hand at random": replace(BASE, ensemble_penalties=(60, 2), random_partition=True),
    "weights by hand": replace(RIDGE, ensemble_weights=(1, 4), **SPECTRA),
    "features per sample": replace(RIDGE, sweep=Sweep(Parameter.FEATURES_PER_SAMPLE, (0.5, 1, 3))),
    "weighted": replace(RIDGE, source_weight=0.2),
    "best weight": replace(RIDGE, source_weight=None, penalty=Tuning.BEST),
    "weighted least squares": replace(BASE, source_weight=0.4),
    "random partition": replace(BASE, random_partition=True, **MEANS),
    "random partition, ridge": replace(RIDGE, random_partition=True),
    "heavy tails": replace(RIDGE, distribution=Distribution.HEAVY_TAILED),
    "genotypes": replace(BASE, distribution=Distribution.GENOTYPE),
}


def assert_agreement(scenario, allowance, **options):
    theory = expected_risks(Cases.swept(scenario))
    (simulated,) = simulate(scenario, threads=1, **options)
    for strategy, risk in theory.items():
        estimate = simulated.risk(strategy)
        gap = np.abs(estimate.mean - risk.total)
        assert (gap <= 4 * estimate.standard_error + allowance * risk.total + 1e-9).all(), (
            strategy,
            estimate,
            risk.total,
        )


@pytest.mark.parametrize("name", EXACT)
def test_exact_forms_hold_within_sampling_error(name):
    assert_agreement(replace(EXACT[name], replicates=3000), allowance=0)


@pytest.mark.parametrize("name", ["model shift", "sources with opposed shifts", "target size"])
def test_exact_forms_hold_on_full_data(name):
    assert_agreement(EXACT[name], allowance=0, reduce=False)


@pytest.mark.parametrize("name", LARGE_SAMPLE)
def test_large_sample_theory_holds_at_small_sizes(name):
    # The limit is off by terms of order 1/|n − p|, and these scenarios keep about 30 rows from each peak.
    assert_agreement(LARGE_SAMPLE[name], allowance=0.03)


@pytest.mark.parametrize("name", ["ridge", "penalty sweep", "a penalty for each study", "random partition, ridge"])
def test_ridge_holds_on_full_data_too(name):
    assert_agreement(LARGE_SAMPLE[name], allowance=0.03, reduce=False)


@pytest.mark.parametrize(
    "name", ["signal and shift in opposite bands", "chosen bands, best penalty", "weights by hand"]
)
def test_theory_holds_against_refitting_with_scikit_learn(name):
    scenario, rng = replace(LARGE_SAMPLE[name], sweep=None), np.random.default_rng(0)
    risks = np.vstack([refit(scenario, rng) for _ in range(150)])
    theory = np.concatenate([risk.total for risk in expected_risks(Cases.of(scenario)).values()])
    assert (np.abs(risks.mean(0) - theory) < 4 * risks.std(0) / np.sqrt(150) + 0.03 * theory).all()


def test_tuned_ensemble_never_beats_tuned_pooling_without_a_shift():
    scenario = replace(BASE, sources=(Source(40, 0.0),), penalty=Tuning.BEST, sweep=Sweep(Parameter.FEATURES, (20, 80)))
    low, _ = simulate(scenario)[0].ratio(Strategy.ENSEMBLE, Strategy.POOLED).interval
    assert (low > 1).all()
