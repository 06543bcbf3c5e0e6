"""Makes a study's summary from its rows, and says what the summary does and does not hide."""

from dataclasses import dataclass

import numpy as np

from engine.advice.prepare import prepare
from engine.base.arrays import Flags, Floats
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import SILENT, Progress
from engine.data.importing.summary_format import Summary
from engine.data.studies import Studies, Study

_NO_ROW_CHECKS = (
    "Row checks cannot be made through a summary. If its study shares samples with the recipient's, that cannot "
    "be found, and the recipient's errors will look smaller than they are."
)


@dataclass(frozen=True, eq=False)
class Draft:
    """A summary with what its maker should read before saving it. None of that goes into the file."""

    summary: Summary
    rows: int
    """Before they were cleaned."""
    telltales: tuple[str, ...]
    """The features in which one sample alone differs. Their cross-products spell out that sample's row."""
    exact: bool

    @property
    def contents(self) -> str:
        summary = self.summary
        cleaned = (
            f" There were {self.rows:,} rows before copies and impossible outcomes were set aside and repeat "
            "measurements averaged, as in an analysis."
        )
        return (
            f"The summary of {quoted(summary.study)} holds the names, means and cross-products of "
            f"{quoted(summary.outcome)} and {counted(len(summary.features), 'feature')}, over "
            f"{counted(summary.size, 'sample')}. It holds no sample's row or id."
        ) + cleaned * (self.rows != summary.size)

    @property
    def cautions(self) -> tuple[str, ...]:
        if len(self.summary.features) + 1 >= self.summary.size:
            privacy = (
                "This summary is not anonymisation, because its features outnumber its samples. Someone who has a "
                "sample's features can tell whether it is in your study, and work out its outcome."
            )
        else:
            privacy = (
                "A summary is not anonymisation when features outnumber samples. Here they do not, but means and "
                "cross-products can still say something about unusual samples."
            )
        return privacy, _NO_ROW_CHECKS, *self._telltale_caution()

    def _telltale_caution(self) -> list[str]:
        if not self.telltales:
            return []
        cause = f"In {counted(len(self.telltales), 'feature')} ({listed(self.telltales, 3)}) one sample alone differs"
        if self.exact:
            return [f"{cause}. That sample's whole row, with its outcome, can be worked out from this summary."]
        return [
            f"{cause}, which would give away its whole row. The summary takes the other samples' value there, so "
            "fits will differ a little from those on the rows."
        ]


def summarise(studies: Studies, study: Study, progress: Progress = SILENT, *, exact: bool = False) -> Draft:
    """The rows are first cleaned as an analysis would clean them, which nobody can do afterwards."""
    cleaned = prepare(Studies(studies.outcome_name, studies.features, study), progress.part(0, 0.5)).studies[0]
    progress.report(0.5, "Summarising the study")
    rows = np.column_stack([cleaned.features, cleaned.outcome])
    usual = np.median(rows, axis=0)
    telltale: Flags = np.count_nonzero(rows != usual, axis=0) == 1
    telltale[-1] = False
    if not exact:
        rows[:, telltale] = usual[telltale]
    means = np.where(np.ptp(rows, axis=0) > 0, rows.mean(axis=0), usual)
    rows -= means
    summary = Summary(study.name, studies.outcome_name, studies.features, cleaned.size, means, _factor(rows))
    return Draft(summary, study.size, tuple(studies.feature_names[j] for j in np.flatnonzero(telltale)), exact)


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
