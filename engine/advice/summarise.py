"""Makes a study's summary from its rows, and says what the summary does and does not hide."""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.analyse import examine
from engine.advice.clean import clean
from engine.advice.outlook import Outlook
from engine.advice.results.options import Options
from engine.advice.results.preparation import RECIPES
from engine.advice.strategies.scoring import Score
from engine.base.arrays import Floats
from engine.base.phrases import counted, quoted
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.data.importing.summary_format import SharedModel, Summary
from engine.data.studies import Studies, Study

_OF_A_MODEL = (
    "No row can be rebuilt from it. A model is still not anonymisation: it shows which features matter, and someone "
    "who already has a sample's features may be able to guess whether it was in your study, and whether its outcome "
    "was high or low. That is easier the more the features outnumber the samples."
)
_OF_CROSS_PRODUCTS = (
    "Sending this is equal to handing over the data. Whole rows, with their outcomes, can be worked out from exact "
    "cross-products. Send it only to someone who may see your table."
)
_NO_ROW_CHECKS = (
    "If the recipient's study has some of the same samples, leave those out first. No summary can show that, and the "
    "recipient's errors would look smaller than they are."
)


@dataclass(frozen=True, eq=False)
class Draft:
    """A summary with what its maker should read before saving it. None of that goes into the file."""

    summary: Summary
    rows: int
    """Before they were cleaned."""

    @property
    def contents(self) -> str:
        summary, features = self.summary, counted(len(self.summary.features), "feature")
        held = f"the names, means and exact cross-products of {quoted(summary.outcome)} and {features}"
        if summary.model:
            held = (
                f"a linear model of {quoted(summary.outcome)}: the names of {features}, how they are prepared "
                f"({RECIPES[summary.model.preparation].words}), and a blurred coefficient for each"
            )
        cleaned = (
            f" There were {self.rows:,} rows before copies and impossible outcomes were set aside and repeat "
            "measurements averaged, as in an analysis."
        )
        return (
            f"The summary of {quoted(summary.study)} holds {held}. It comes from {counted(summary.size, 'sample')}, "
            "and holds none of their ids."
        ) + cleaned * (self.rows != summary.size)

    @property
    def cautions(self) -> tuple[str, ...]:
        return _OF_A_MODEL if self.summary.model else _OF_CROSS_PRODUCTS, _NO_ROW_CHECKS


def summarise(studies: Studies, study: Study, progress: Progress = SILENT, *, exact: bool = False) -> Draft:
    """The rows are first cleaned as an analysis would clean them, which nobody can do afterwards."""
    known = np.ones(len(studies.features), bool) if study.lacks is None else ~study.lacks
    features = tuple(feature for feature, has in zip(studies.features, known, strict=True) if has)
    own = replace(study, features=study.features.compress(known, axis=1), lacks=None)
    alone = replace(studies, features=features, target=own, sources=())
    summary = Summary(study.name, studies.outcome_name, features, 0, studies.classes)
    if not exact:
        size, model = _blurred_model(alone, progress)
        return Draft(replace(summary, size=size, model=model), study.size)
    used = clean(alone, (), progress).selections[0].study
    rows = np.column_stack([used.features, used.outcome])
    means = np.where(np.ptp(rows, axis=0) > 0, rows.mean(axis=0), rows[0])
    return Draft(replace(summary, size=used.size, means=means, factor=_factor(rows - means)), study.size)


def _blurred_model(alone: Studies, progress: Progress) -> tuple[int, SharedModel]:
    """Ridge coefficients are a sum of the rows, from which discrete rows could be decoded if they were exact."""
    comparison = examine(alone, Options(), progress).comparison
    lead, outlook = comparison.lead, Outlook(comparison, 1.0, None)
    sparse = outlook.verdict.strategy is Strategy.SPARSE
    fit = comparison.candidates[Strategy.SPARSE if sparse else Strategy.TARGET_ONLY].fits[0]
    error, rows = Score.of(fit.residuals, lead.problem.present).mse, lead.target.study.features
    # A feature in which only a few samples differ from the rest would speak of those few.
    common = np.count_nonzero(rows != np.median(rows, axis=0), axis=0) >= priors.LEAST_TO_SHARE
    multipliers = lead.standardised.multipliers * common * (fit.coefficients != 0)
    blur = priors.BLUR * np.sqrt(error / max(int(np.count_nonzero(multipliers)), 1))
    # The noise is not seeded, or it could be subtracted. The steps are powers of two, which hide each feature's spread.
    noisy = (fit.coefficients + blur * np.random.default_rng().standard_normal(len(common))) * multipliers * lead.spread
    steps = 2.0 ** np.floor(np.log2(blur * lead.spread * np.where(multipliers > 0, multipliers, 1)))
    snr = float(np.median(outlook.borrowing.draws.snr))
    learnt = np.clip((1 - error) * (1 + snr) / max(snr, 1e-9), 0.1, 1).round(1)
    return len(lead.target.rows), SharedModel(
        lead.way.preparation.name, np.round(noisy / steps) * steps + 0.0, float(learnt)
    )


def _factor(centred: Floats) -> Floats:
    """The principal axes, each times its length. They follow from the cross-products alone, and so tell no more.

    Columns are brought to one length first, or rounding in those with large units would swamp the others.
    """
    lengths = np.linalg.norm(centred, axis=0)
    _, eigenvalues, axes = np.linalg.svd(centred / np.where(lengths > 0, lengths, 1), full_matrices=False)
    rank = min(np.count_nonzero(eigenvalues > 1e-13 * eigenvalues[0]), len(centred) - 1)
    axes = axes[:rank]
    # The signs that the decomposition picks depend on the first rows.
    signs = np.sign(axes @ np.cos(np.arange(axes.shape[1])) + 1e-300)
    return (signs * eigenvalues[:rank])[:, None] * axes * lengths
