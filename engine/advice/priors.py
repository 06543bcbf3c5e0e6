"""Every prior and threshold by which the answer is judged, each with its reason.

Limits on the work, and tolerances for rounding, stand beside the code that they serve.
"Calibration" is the study of known truth in tests/benchmarks, and "real data" are the sets of docs/accuracy.md.
"""

# Clean
LEAST_SAMPLES, LEAST_GROUPS, LEAST_EVENTS = 5, 3, 2  # Fewer cannot be held out and still leave a fit.
LEAST_ROWS = 3  # Two rows less their mean are one contrast, which any fit passes through.
SPARE_ROWS = 4  # Covariates must leave this many for the intercept, a held-out sample and the features.
ROWS_FOR_COPIES, VALUES_FOR_COPIES = 30, 8  # With fewer of both, one of many features can match the outcome by chance.
MAY_BE_DERIVED = 0.3  # The logarithm, root, square or inverse of an outcome correlates with it more than this.
COPY, NEARLY_COPY = 0.99995, 0.995  # Correlations with the outcome. A copy passes the first, and departs from it
ROUNDING = 1.6  # by no more than this many times what rounding explains: a measurement has noise of its own.
CHANCE_COPIES = 0.05  # Equal rows are copies only if fewer pairs than this are expected by chance.
FILLED_DESIGN = 0.25  # Of its factors' combinations. Another study then repeats a design's rows by chance.
NEAR = 0.05  # Rows are held out together within this share of the squared distance to the tenth-nearest row,
LEAST_AXES = 12  # on at least this many axes: on fewer, distinct samples come as near by chance.
LEAST_FOR_NEAR, AXES_FOR_REPLICATES = 8, 3  # With fewer rows, or axes, no neighbour is unusually near.
CLOSER = 0.5  # A replicate lies within this share of the squared distance to the nearest row with another outcome.
# Outcome values that two studies share mark the same samples from this many on, if they also exceed what chance gives
LEAST_SHARED, SHARED_EXCESS, SHARED_DEVIATIONS = 4, 0.5, 4.0  # by this share and by this many of its deviations.
MOSTLY_EQUAL, ON_A_LINE = 0.8, 0.999  # Shared samples repeat the outcome if so many agree, or they correlate so.
MOST_GRADES = 10  # A feature with more values is a measurement, and not a category or a rating.
RARE_TIES, REPLICATED = 0.1, 0.3  # Equal outcomes mark replicates if few pairs tie, and this many rows tie a neighbour.
CONFLICTING = 0.1  # If more samples than this have rows that differ in outcome, those are visits and not replicates.
LEAST_PAIRS, SAME_SAMPLES = 5, 2.33  # Fewer shared ids show nothing. More must have alike features, at the 1% level.
# A slip's residual, in robust deviations, on the log scale, and over the next row's. Student's t₅ gives 1 in 3,000.
FAR, FAR_IN_LOGS, ISOLATED = 8.0, 4.0, 2.0
FAR_FEATURE, FAR_FEATURE_IN_LOGS, ISOLATED_FEATURE = 25.0, 7.0, 4.0  # Stricter, as there are thousands of chances.
LEAST_FOR_SLIPS = 8  # Fewer rows give no robust spread.
CHANCE_MARKER = 20  # The odds against some feature explaining a slip by chance.
OTHER_UNITS, OTHER_UNITS_OF_ONE_FEATURE = 6.0, 60.0  # Spreads that differ by less are a real difference.
# Among unlike columns, a feature in other units lies this many deviations off, on a log scale. A factor below
# OTHER_UNITS needs the second: students and pensioners are 9 deviations apart in age, and centimetres 17 from inches.
NO_OVERLAP, NO_POPULATION = 3.0, 12.0
LEAST_AXES_OF_A_LINE, FAINTEST_AXIS, MEASURED = 3, 1e-3, 0.25
"""Interpolated rows are sought on this many axes or more, of features with this share of different values.

An axis this much fainter than the strongest may hold nothing but rounding.
"""
AS_FINE = 0.7  # Of the most different values that any feature has. A feature with fewer is rounded more coarsely.
CHANCE_BEND, WIDEST_BEND = 0.02, 0.25
"""An honest row lies between two others with this chance. With many axes the angle, in radians, allows for rounding."""
LEAST_MADE, EXACT_BEND, MOSTLY_EXACT = 0.08, 0.5, 0.75
"""Made rows are many, and most bend by a small part of that angle. Honest rows line up by degrees."""
LEFT_ALONE, NOISELESS_BEND = 0.35, 1e-4
"""Oversampling leaves alone this share of the rows, which have the common outcomes. No measured rows bend so little."""
LOW_END = 0.1
"""The quantile of the wider of two outcomes that the narrower must come near, if they are in one unit."""
POPULATION_FACTORS = (3.0, 15.0)  # Children differ from adults by such a factor, and few units but ten do.
FEATURES_FOR_ONE_UNIT = 3  # Fewer that differ alike are judged one by one, since age and weight do so in children.
BY_CHANCE = 3.0  # Standard errors, within which a skewness or a factor between studies may be chance.
NEAR_POUNDS = 0.15  # In the log: how far two populations' weights may differ beside the factor from pounds.
SAME_LEVEL, LEVEL_FITS = 2.0, 3.0  # Means within this factor share a unit. Within that of the spreads', they give it.
LEAST_FOR_UNITS = 10  # Fewer rows show no shape.
SAME_SHAPE = 1.5  # The relative spreads of one quantity differ by less between studies.
OTHER_FORM = 4.0  # How many times better logarithms must match. In one form, they match worse.
CENTRED = 0.05  # Of the spread. A typical mean this near 0 shows that the features were centred.

# Prepare
LEAST_FAMILY = 12  # Fewer columns have no baseline or total worth removing.
MOSTLY, WHOLE = 0.9, 0.95  # The shares of values that make a table one of genotypes or amounts, and of whole numbers.
LEAST_WAVELENGTH = 100  # Columns numbered from lower down are counted, and not measured.
SMALL_COUNT, SOME_SMALL = 100, 0.02  # Counts have this share of small values, and rounded intensities do not.
UNEVEN_DEPTH = 4.0  # Totals that vary this many times more than their parts explain come from the depth of sequencing.
MOST_IN_SHARES = 101  # Percentages add up to no more, with their rounding.
LEAST_STEPS = 3  # A column with no more steps between its values is a rating, whose shape says nothing.
HEAVY_TAILS, TAILS_BY_CHANCE = 1.5, 8.0  # An excess kurtosis, and as many times √(6/n), which is four standard errors.
SOME_COLUMNS = 0.1  # If this share of the columns would gain by a preparation, it is worth weighing.
ALIKE_SCALES = 1.1  # Spreads that differ by less are scaled already, so there is nothing to compare.
NEIGHBOURS, NAMED_NEIGHBOURS = 0.98, 0.8  # Neighbours in a spectrum correlate so; less will do if named as wavelengths.
SKEWED_FAMILY, SKEWED_COLUMN = 1.5, 0.75  # Raw counts and intensities pass the first; their logarithms do not.
UNLIKE_SCALES = 5.0  # Columns whose spreads differ more, between the quartiles, are in unlike units and must be scaled.
OFFSET_QUANTILE = 0.05  # A zero is taken to lie about as low as the smallest values that were seen.
VARIED_OUTCOME = 0.15  # With less spread, relative to the mean, a logarithm changes little.
MOST_BLANKS = 0.2  # A source with more outcomes below 0 has not measured the target's positive quantity.
TEMPERING = 0.1  # The power of a way's likelihood. No model of real data is right, so each is far too sure of itself.
WILD_REACH = 1.5  # Of the best preparation's. One whose new samples lie further out loses weight, with the square.
MOST_WAYS, LEAST_WEIGHT = 3, 0.15  # On real data, averaging the best three does as well as averaging all.
SHARED_PREFERENCE = 1.5  # In log weight, for a range of wavelengths that sources share, since they lend more there.
MOST_RANGES, SAME_RANGE = 2, 0.9  # Each costs every preparation again, so one that keeps this share replaces the last.
LEAST_FOR_GAINS, LEAST_GAIN = 10, 0.05  # Shared samples that show an instrument's gain, and the least worth undoing.
DAMPED_AXES = (2, 5, 10)  # The baseline and scatter of spectra fill a few leading axes.
DOMINANT = 3.0  # Damping is tried only if the first eigenvalue is this many times the eleventh.
UNDAMPED_PREFERENCE = 2.5  # In log evidence, so that chance alone does not damp.
BANDWIDTH = 3.0  # Of the Gaussian kernel, in mean squared row lengths. On real data, 1.3 does as well and 10 worse.
LANDMARKS = 250  # On real data, taking every row predicts no better.
WIDEST_WEIGHTED = 150  # Among more features, learnt weights gain next to nothing on real data.
KERNEL_LENGTH = 2.0  # Of the weighted kernel, in typical distances between rows. On real tables, 1 and 5 do as well.
LEARNING_PENALTY = 0.3  # Of the fit whose gradients give the weights. A rougher one follows the noise.
EVEN_WEIGHT = 0.05  # Of the weight, which is shared evenly so that no feature is lost for good.
RAMP_VARIANCE = 1.0  # For each standard deviation of a feature. Ramps lower the error on real tables by 2%.
OTHER_ZERO = 1.0  # Standard deviations. A study whose mean lies further off is taken to have another zero.
WIDEST_CURVED = 5000  # Among more features, all distances are nearly equal, and the kernel is a straight line.
LIKELY_CURVED = 0.75  # With less evidence, the kernel gains next to nothing, and costs the user an equation.

# Fit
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
NO_SIGNAL_PRIOR = 0.25  # A prior that is flat in the signal's share would never allow that there is none.
MODEL_VARIANCES = (0.03, 0.3, 3.0, 30.0)  # Of a source's model, against 1 for all the features: from a hint to a rule.
POPULATION_SHIFT = 0.4  # Standard deviations, by which a mean typically differs between populations.
# A summary's model holds on its own scale with this probability, and then has these slopes, which follow those of ρ.
# Some exceed 1, since a model that has lost axes, or is averaged with others, predicts too little.
ON_ITS_SCALE, MODEL_SLOPES = 0.8, {0.4: 0.15, 0.7: 0.25, 1.0: 0.35, 1.35: 0.25}
USUAL_LIKENESS, LEFT_DOUBT = (
    0.9,
    1.0,
)  # The ρ that gives the signal which it leaves, and its log's doubt.
RELATED = 0.3  # A smaller |ρ| lends under a tenth of the signal.
LEAST_WORTH = 0.15  # With no shift, a source's rows must be worth this share of the target's, or of its own if fewer.
EMPTY_SOURCE = 0.25  # That a source has no signal of its own.
REVERSED = 0.9  # Opposite effects are rare, so they are used and announced only when this sure.
MOST_CLUSTERS = 6  # Each costs as much time as a source.
DISTINCT_CLUSTER = 0.05  # More correlation than all the sources have. With less, theirs predicts as well.
TELLING_TARGET, FEW_SOURCES = 120, 4  # So large a target tells so few sources apart singly, and needs one cluster.
SOURCES_TRIED_AGAIN = 1  # Singly, in each preparation but the weightiest. On real data more predict no better.
GROUPED = 0.9  # With fewer samples a row than this, the likelihood would take a sample's likeness for signal.
LARGE_GROUP, VARIES_WITHIN = 8, 0.1  # From this size, and share of the variance, contrasts within groups tell most.
TELLING_CONTRASTS = 2.0  # So they do in smaller groups if they hold this many times the variance of one row a group.

# Score
EXTRAPOLATION = 0.5  # Of the outcomes' range: how far past them a perfect calibration may predict.
LEAST_CLASS_ERROR = 0.03  # Of a fit to 0 and 1. A smaller one would turn a lucky score into certainty.
STRAY_PRIOR = 8  # One sample in about this many defies a small study's model, as Beta(1, this) has it.
UNSEEN_MISS = 0.5  # The least total Brier loss: half a sure miss, as Jeffreys's prior adds to a count of none.
DEPENDENCE = 2.0  # Held-out losses have about twice the textbook variance, since each sample helps predict the others.
PRIOR_SAMPLES = 20  # Few losses rarely show their tails, so they lean on those of this many normal residuals.
# With this probability, a target's error is that of its sources to within the first deviation, and else within the
# second: in the log of a squared error, or the logit of an AUC or C. On real data it cuts the miss by a seventh.
LIKE_ERRORS, ERROR_DEVIATIONS = 0.6, (0.5, 1.5)
SAME_ERROR = 0.1  # The deviation within one population, beyond chance.
UNLIKE_ERRORS = 0.01  # A flat part of that prior, which leaves alone a target whose error is of another order.
AUC_DEPENDENCE = 1.5  # Likewise for the AUC, whose ranks have no long tails.
HAZARD_DOUBT = 0.4  # Of the log of the slope that takes a mean time to a log hazard, around the one that it implies.
MOST_LOG_HAZARD = 12.0  # From the shortest mean time to the longest. Very few events would imply any slope.
TAIL_RANKS = 4  # A prediction interval goes by ranks once this many residuals lie beyond it, and by Student's t before.
OUTLYING = 5.0  # Robust deviations. Normal errors pass this once in two million.
DRIVING_SHARE, FEW_ROWS = 0.3, 0.1  # The user is told where this share of the error comes from so few such rows.
# An unusual sample lies beyond held-out rows by this many robust deviations, and this many times their 99th centile.
UNUSUAL_DEVIATIONS, UNUSUAL_RATIO = 3.5, 1.5
BLANK = 0.05  # So is one whose raw values spread less than this share of the flattest training row's.

# Decide
STRONG, LIKELY = 0.95, 0.8  # The probabilities from which evidence is strong, and moderate.
LEAST_TO_JUDGE, EVENTS_TO_JUDGE = 12, 8  # Fewer samples, or of the rarer class, never give more than weak evidence.
CLEAR_WIN = 0.95  # The least of several held-out errors is a noisy guide, so a challenger must be this sure to win.
USABLE_SPREAD = 0.025  # Of the mean's error: a model must beat the mean by this much, or depart from it so far.
GAIN_DOUBT, LEAST_GAIN_DOUBT = 0.4, 0.01  # The model's gain from pooling is off by this share, and at least this.
FIT_LUCK = 0.4  # Of their paired error. The further two fits lie apart, the more luck has a say in which is better.
PAIRED_DOUBT = 1.6  # Times a paired error: on real data, a held-out gain strays this much further from the true one.
HARM = 0.1  # In log squared error. A fit that may borrow nothing seldom does more harm.
CURVATURE_MATTERS = 0.05  # A fall in error from which the curved model is said to differ from the linear one.
LITTLE_GAIN = 0.03  # A change in the error that is surely smaller makes little difference to anybody.
LITTLE_RANKING = 0.03  # Nor does one in the AUC or C. With a weak signal, they move far more than the error does.
AS_GOOD_AS_ZERO = 0.02  # A central interval never holds 0, which SNR and SSR can be; one that comes this near does.

# Forecast
USUAL_NOISE_SHARE = 0.5  # Of today's error. A draw with less counts in proportion, as real learning curves show.
LEAST_AFTER_LINK = 0.5  # Of a linear fit's error. Only perfectly normal scores would let a link remove more.
LASSO_COST = 1.25  # Rows for each log(p/k) of an active feature, which gives Donoho and Tanner's count for k ≈ p/50.
SUPPORT_DOUBT = 0.4  # Of the log of the number of features that matter, around the Lasso's own count.
LEAST_LENT = 0.15  # To the Lasso, a source's row is worth from this share of one's own up to a whole one.
LEAST_NOISE_SHARE = 0.2  # Of the Lasso's error, which near its phase transition would allow a noise of nothing.
SAMPLES_PER_PERCENT = 20.0  # The default price: on real data it stops near where a doubling buys about 5%.
LEAST_STEP = 0.01  # A gain of less than one point is no reason to start collecting again.
KNOWN_RMSE, KNOWN_AUC = 0.1, 0.05  # An error is known once its interval is this share, or this far, on either side.
FEW_FEATURES = 50  # With more, nobody fits the plain regression that the rules of Riley and others are for.
ASSURANCE = 0.8  # The chance that a grant usually asks for.
MOST_FOR_LUCK = 3.0  # Times the pilot's size. On a flat curve, no number of samples would make up for bad luck.
STUDY_DOUBT = 0.5  # Of the log of the variance, the size and the SSR of a planned study, around those of a lone source.
SIGNAL_DOUBT = 1.0  # Likewise of its SNR. Without it, the range of R² holds for under half of real pairs of studies.
PLANNED_CERTAINTY = 0.9  # With no outcome measured, nothing is surer than this.

# Samples with no outcome
USUAL_DOUBT = 0.75  # The centile of the candidates' variances above which one counts no more, or outliers would rule.
CHOOSING_SNR = (0.3, 100.0)  # A choice needs some signal to aim at, and no reference method is free of noise.
SHARED_NOISE = 0.5  # The share of their noise that the rows of a group are taken to have in common.
# The slope of the target's miss on a source's, for one sample and in standard deviations, as NOISE_SLOPE_KNOTS has it.
MEASURED_SLOPE, MEASURED_SLOPE_DOUBT = 0.3, 0.35
SAME_PLACE, LEAST_REACH = 3.0, 1.0  # A sample lies within this many times the pairs' distance, and one deviation.
SAME_CHANGES = 0.6  # The median cosine of the changes between standards. On real pairs of instruments it is over 0.9.
OTHER_INSTRUMENT = 0.1  # The SSR for the forecast of a new study that standards tie to its one source.

# The verdict in words
FAINT = 0.02  # An R² below this, with an SNR that may be 0, is no clear signal.
USEFUL = 0.1  # Nobody would be told to predict with a smaller R².
BARELY = 0.05  # More samples barely help if twice as many lower the error by less than this.
OUT_OF_REACH = 0.05  # A goal with a smaller chance is out of reach, with no "probably".
SMALL_SHIFT, LARGE_SHIFT = 0.2, 0.5  # SSRs. Between studies of like signal, these are correlations of 0.9 and 0.75.
FAR_SHIFT = 1.5  # A kept source with a larger SSR looks unrelated, so its likeness is explained.
NOISY = 3.0  # Times the target's noise variance, from which that is given as the reason to drop a source.
SIGNIFICANT = 0.05  # As ISO 12099 tests a bias and a slope.
CORRELATED = 1.3  # The mean squared eigenvalue of the features' correlations, which is 1 for independent ones.

# The plain equation
MOST_TERMS = 20  # Nobody works out a longer one by hand.
WIDEST_SLOPE = 2.5  # The prior's deviation for one standard deviation of a feature, as Gelman and others have it.

# Summaries
SHARED_AXES = 0.25  # For each sample. A model with more gives its samples' own noise away.
BLUR = 0.15  # Noise in a shared model moves its predictions by this share of its error, which adds 1% to that error.
LEAST_TO_SHARE = 5  # A feature gets a coefficient only if this many samples differ from its usual value.
