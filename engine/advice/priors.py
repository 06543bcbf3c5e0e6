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
TIED, SIGNAL_TIE, NOISE_TIE = 0.7, 0.15, 0.15
PENALTY_FROM_OTHERS = 0.8  # A small source cannot tell signal from noise, so its prior leans on the other sources.
ALONE_PRIOR = 0.1  # That no source helps. It is small since ρ = 0 already says nearly as much.
COUNTED_ONCE_PRIOR = 0.3  # For fits without a source's repeated outcomes, which on real data predict less well.
DAMPED_AXES = (2, 5, 10)  # The baseline and scatter of spectra fill a few leading axes.
DOMINANT = 3.0  # Damping is tried only if the first eigenvalue is this many times the eleventh.
UNDAMPED_PREFERENCE = 2.5  # In log evidence, so that chance alone does not damp.
NO_SIGNAL_PRIOR = 0.25  # A prior that is flat in the signal's share would never allow that there is none.
MODEL_VARIANCES = (0.03, 0.3, 3.0, 30.0)  # Of a source's model, against 1 for all the features: from a hint to a rule.

# Preparing the features and the outcome
LEAST_FAMILY = 12  # Fewer columns have no baseline or total worth removing.
NEIGHBOURS, NAMED_NEIGHBOURS = 0.98, 0.8  # Neighbours in a spectrum correlate so; less will do if named as wavelengths.
SKEWED_FAMILY, SKEWED_COLUMN = 1.5, 0.75  # Raw counts and intensities pass the first; their logarithms do not.
UNLIKE_SCALES = 5.0  # Columns whose spreads differ more, between the quartiles, are in unlike units and must be scaled.
OFFSET_QUANTILE = 0.05  # A zero is taken to lie about as low as the smallest values that were seen.
SKEWED_OUTCOME, VARIED_OUTCOME = 0.5, 0.15  # With less skew, or relative spread, a logarithm changes little.
# No model of real data is right, so evidence is far too sure of itself, and a source's says less about the target.
TARGET_EVIDENCE, SOURCE_EVIDENCE = 1 / 6, 1 / 22
LEAST_FOR_GAINS, LEAST_GAIN = 10, 0.05  # Shared samples that show an instrument's gain, and the least worth undoing.
PLAIN_PREFERENCE = 0.3  # In log weight, since an outcome on its own scale is easier to explain.
MOST_WAYS, LEAST_WEIGHT = 3, 0.15  # On real data, averaging the best three does as well as averaging all.
# A range that sources share has the prior of its share of the features, raised by this in the log since they lend more
# there. Its evidence is raised to this power, as losing the bands that matter is worse than a poor preparation.
SHARED_PREFERENCE, RANGE_EVIDENCE = 1.5, 2
MOST_RANGES, SAME_RANGE = 2, 0.9  # Each costs every preparation again, so one that keeps this share replaces the last.
HIGHEST_PREDICTION = 2.0  # Times the largest outcome: beyond that, an exponential has left all that the data know.

# Keeping a source
RELATED = 0.3  # A smaller |ρ| lends under a tenth of the signal.
LEAST_WORTH = 0.15  # With no shift, its rows must be worth this share of the target's, or of its own if fewer.
EMPTY_SOURCE = 0.25  # That a source has no signal of its own.
REVERSED = 0.9  # Opposite effects are rare, so they are used and announced only when this sure.
MOST_CLUSTERS = 6  # Each costs as much time as a source.
SOURCES_TRIED_AGAIN = 2  # Singly, in each preparation but the weightiest. On real data more predict no better.

# Errors and the verdict
DEPENDENCE = 2.0  # Held-out losses have about twice the textbook variance, since each sample helps predict the others.
AUC_DEPENDENCE = 1.5  # Likewise for the AUC, whose ranks have no long tails.
UNSEEN_MISS = 0.5  # The least total Brier loss: half a sure miss, as Jeffreys's prior adds to a count of none.
GAUSSIAN_DISPERSION, PRIOR_SAMPLES = 2.0, 20  # Few losses rarely show their tails, so they lean on a Gaussian's.
STRONG, LIKELY = 0.95, 0.8  # The probabilities from which evidence is strong, and moderate.
LEAST_SAMPLES, LEAST_TO_JUDGE = 5, 12  # Fewer are refused, and fewer never give more than weak evidence.
LEAST_GROUPS, LEAST_EVENTS, EVENTS_TO_JUDGE = 3, 3, 8  # Likewise for groups, and for the rarer of two outcomes.
CLEAR_WIN = 0.9  # The least held-out error is a noisy guide, so a challenger must be this sure to beat the default,
CLEARER_WIN = 0.95  # or this sure, if it offers little that the default cannot imitate.
USABLE_SPREAD, USABLE_GAIN = 0.025, 0.02  # Of the mean's error: a model must depart from the mean, or gain, this much.
LEAST_BORROWING = 0.002  # A fit that departs less from the target's own has taken nothing from its sources.
AS_GOOD_AS_ZERO = 0.02  # A central interval never holds 0, which SNR and SSR can be; one that comes this near does.
GAIN_DOUBT, LEAST_GAIN_DOUBT = 0.6, 0.02  # How far theory's gain from pooling is off: by this share, and at least this.
HARM, HARM_OF_CORRECTION = 0.1, 0.03  # In log squared error. A fit that may borrow nothing seldom does much harm.
LITTLE_GAIN = 0.03  # A change in the error that is surely smaller makes little difference to anybody.
# An unusual sample lies beyond held-out rows by this many robust deviations, and this many times their 99th centile.
UNUSUAL_DEVIATIONS, UNUSUAL_RATIO = 3.5, 1.5
BLANK = 0.05  # So is one whose raw values spread less than this share of the flattest training row's.

# Sample size
SAMPLES_PER_PERCENT = 20.0  # The default price: on real data it stops near where a doubling buys about 5%.
ASSURANCE = 0.8  # The chance that a grant usually asks for.
# That the model is right about today's error; and if so, the held-out error strays by this share of its own spread.
MODEL_IS_RIGHT, STRAY_IF_RIGHT, STRAY_IF_WRONG = 0.75, 0.5, 0.3  # If not, by this much more in the log.
LEAST_NOISE_SHARE = 0.2  # Of the Lasso's error, which near its phase transition would allow a noise of nothing.
# The assured size holds in the calibration if it allows for this much more squared error, up to this share more rows.
BAD_LUCK, MOST_FOR_LUCK = 0.17, 0.75
TWO_VALUED_LUCK = 1.5  # A goal in AUC needs this factor too, since such pilots tell less and so are luckier.
USUAL_NOISE_SHARE = 0.5  # Of today's error. A draw with less counts in proportion, as real learning curves show.
SPARSE_PRIOR = 0.25  # That a few features hold the signal, before the Lasso's win over ridge is seen.
LEAST_LENT = 0.15  # To the Lasso, a source's row is worth from this share of one's own up to a whole one.
SUPPORT_DOUBT = 0.4  # Of the log of the number of features that matter, around the Lasso's own count.
STUDY_DOUBT = 0.5  # Of the log of the error, the size and the SSR of a planned study, around those of a lone source.
PLANNED_CERTAINTY = 0.9  # With no outcome measured, nothing is surer than this.

# Summaries
BLUR = 0.15  # Noise in a shared model moves its predictions by this share of its error, which adds 1% to that error.
LEAST_TO_SHARE = 5  # A feature gets a coefficient only if this many samples differ from its usual value.

# Checks on the data
COPY, NEARLY_COPY = 0.99995, 0.995  # Correlations with the outcome. A copy passes the first, and departs from it
ROUNDING = 1.6  # by no more than this many times what rounding explains: a measurement has noise of its own.
CHANCE_COPIES = 0.05  # Equal rows are copies only if fewer pairs than this are expected by chance.
NEAR = 0.05  # Rows are one sample within this share of the squared distance to the tenth-nearest row,
LEAST_AXES = 12  # on at least this many axes: on fewer, distinct samples come as near by chance.
GROUPED = 0.9  # With fewer samples a row than this, the likelihood would take a sample's likeness for signal.
LARGE_GROUP, VARIES_WITHIN = 8, 0.1  # From this size, and share of the variance, contrasts within groups tell most.
TELLING_CONTRASTS = 2.0  # So they do in smaller groups if they hold this many times the variance of one row a group.
LEAST_PAIRS = 5  # Fewer shared samples cannot show how two studies' noise is related.
FAR, FAR_IN_LOGS, ISOLATED = 6.0, 4.0, 2.0  # A slip: robust deviations from the median, and times the next value's.
FAR_FEATURE, FAR_FEATURE_IN_LOGS, ISOLATED_FEATURE = 25.0, 7.0, 4.0  # Stricter, as there are thousands of chances.
OTHER_UNITS, OTHER_UNITS_OF_ONE_FEATURE = 6.0, 60.0  # Spreads that differ by less are a real difference.
