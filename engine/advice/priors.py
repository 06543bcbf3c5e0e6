"""Every prior and threshold that shapes the answer, each with its reason.

"Calibration" is the study of known truth in tests/benchmarks, and "real data" are the sets of docs/accuracy.md.
"""

# Priors of the linear model
SCALE_DENSITY = 0.5  # Of the log of an outcome's scale, which is known to within a factor of two or three.
# ρ at these quantiles: studies are mostly alike, but without negative values a wheat case is 19% worse than no pooling.
CORRELATION_KNOTS = (
    (0.00, 0.02, 0.05, 0.09, 0.14, 0.23, 0.38, 0.57, 0.70, 0.83, 0.92, 0.96),
    (-1.0, -0.999, -0.97, -0.85, -0.5, 0.0, 0.5, 0.85, 0.95, 0.99, 0.999, 1.0),
)
# That prior predicts best, but leans too hard to ρ = 1 for intervals to cover, so there it is flattened above 0.97.
ALIKE, ALIKE_WEIGHT = 0.97, 0.35
NOISE_SLOPE_KNOTS = ((0.0, 0.1, 0.4, 1.0), (-0.4, 0.0, 0.0, 0.95))  # A remeasured sample mostly keeps some noise.
# Studies of one kind often have about the same signal and noise: with this probability, to these widths in the log.
TIED, SIGNAL_TIE, NOISE_TIE = 0.6, 0.15, 0.25
PENALTY_FROM_OTHERS = 0.8  # A small source cannot tell signal from noise, so its prior leans on the other sources.
ALONE_PRIOR = 0.1  # That no source helps. It is small since ρ = 0 already says nearly as much.
COUNTED_ONCE_PRIOR = 0.3  # For fits without a source's repeated outcomes, which on real data predict less well.
DAMPED_AXES = (2, 5, 10)  # The baseline and scatter of spectra fill a few leading axes.
DOMINANT = 3.0  # Damping is tried only if the first eigenvalue is this many times the eleventh.
UNDAMPED_PREFERENCE = 2.5  # In log evidence, so that chance alone does not damp.

# Keeping a source
RELATED = 0.3  # A smaller |ρ| lends under a tenth of the signal.
LEAST_WORTH = 0.15  # With no shift, its rows must be worth this share of the target's, or of its own if fewer.
MOST_CLUSTERS = 6  # Each costs as much time as a source.

# Errors and the verdict
DEPENDENCE = 2.0  # Held-out losses have about twice the textbook variance, since each sample helps predict the others.
GAUSSIAN_DISPERSION, PRIOR_SAMPLES = 2.0, 20  # Few losses rarely show their tails, so they lean on a Gaussian's.
STRONG, LIKELY = 0.95, 0.8  # The probabilities from which evidence is strong, and moderate.
LEAST_SAMPLES, LEAST_TO_JUDGE = 5, 12  # Fewer are refused, and fewer never give more than weak evidence.
CLEAR_WIN = 0.9  # The least held-out error is a noisy guide, so a challenger must be this sure to beat the default,
CLEARER_WIN = 0.95  # or this sure, if it offers little that the default cannot imitate.
USABLE_SPREAD, USABLE_GAIN = 0.025, 0.02  # Of the mean's error: a model must depart from the mean, or gain, this much.
LEAST_BORROWING = 0.002  # A fit that departs less from the target's own has taken nothing from its sources.
AS_GOOD_AS_ZERO = 0.02  # A central interval never holds 0, which SNR and SSR can be; one that comes this near does.

# Checks on the data
COPY, NEARLY_COPY = 0.99995, 0.995  # Correlations with the outcome: rounding alone leaves a copy above the first.
CHANCE_COPIES = 0.05  # Equal rows are copies only if fewer pairs than this are expected by chance.
NEAR = 0.05  # Rows are one sample within this share of the squared distance to the tenth-nearest row,
LEAST_AXES = 12  # on at least this many axes: on fewer, distinct samples come as near by chance.
GROUPED = 0.9  # With fewer samples a row than this, the likelihood would take a sample's likeness for signal.
LEAST_PAIRS = 5  # Fewer shared samples cannot show how two studies' noise is related.
FAR, FAR_IN_LOGS, ISOLATED = 6.0, 4.0, 2.0  # A slip: robust deviations from the median, and times the next value's.
FAR_FEATURE, FAR_FEATURE_IN_LOGS, ISOLATED_FEATURE = 25.0, 7.0, 4.0  # Stricter, as there are thousands of chances.
OTHER_UNITS, OTHER_UNITS_OF_ONE_FEATURE = 6.0, 60.0  # Spreads that differ by less are a real difference.
