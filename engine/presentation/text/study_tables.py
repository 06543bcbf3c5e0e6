"""What referees ask of each study: its size and outcome, its gaps, and the errors with it left out."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from engine.advice.results.analysis import Analysis, Estimate, StudySize
from engine.base.phrases import counted, number
from engine.presentation.text import ranges
from engine.presentation.text.blocks import Paragraph, TextTable, sentences
from engine.presentation.text.error_words import today

if TYPE_CHECKING:
    from engine.advice.left_out_sources import LeftOut


def sizes(analysis: Analysis) -> TextTable:
    studies = [analysis.target, *(source.study for source in analysis.sources if not source.is_model)]

    def events(study: StudySize) -> str:
        return "" if study.events is None else f"{study.events:,} ({study.events / study.used:.0%})"

    def outcome(study: StudySize) -> str:
        known = math.isfinite(study.mean) and not analysis.measure.classes
        return f"{ranges.to_digits_of(study.sd, 2)(study.mean)} ({number(study.sd, 2)})" if known else ""

    columns = {
        "Study": [study.name for study in studies],
        "Rows": [f"{study.rows:,}" for study in studies],
        "Used": [f"{study.used:,}" for study in studies],
        "Events": list(map(events, studies)),
        f"Mean {'follow-up ' * bool(analysis.shaping.survival)}(SD)": list(map(outcome, studies)),
    }
    return TextTable.of_columns(columns, 0)


def missing(analysis: Analysis) -> Iterator[Paragraph | TextTable]:
    if not (gaps := analysis.gaps):
        return
    yield Paragraph("Missing values", "subheading")
    if not any(study.no_outcome or study.filled or study.lacking for study in gaps.studies):
        yield Paragraph("No outcome was missing, and no value of a column that was used.")
        return
    yield TextTable.of_columns(
        {
            "Study": [study.name for study in gaps.studies],
            "Rows with no outcome": [f"{study.no_outcome:,}" for study in gaps.studies],
            "Values filled in": [
                f"{s.filled:,} ({number(100 * s.share, 2)}%)" if s.filled else "0" for s in gaps.studies
            ],
            "Columns absent": [f"{study.lacking:,}" for study in gaps.studies],
        }
    )
    filled = (
        "Each gap was filled once, from its own study's values of that column and without regard to the outcome. The "
        "intervals make no separate allowance for that."
    )
    absent = "A source lends nothing about a column that it lacks." * any(s.lacking for s in gaps.studies[1:])
    more = f"The table omits {counted(gaps.other_columns, 'column')} with fewer gaps." * bool(gaps.other_columns)
    yield Paragraph(sentences("No missing outcome was filled in.", filled * bool(gaps.columns), absent, more))
    if gaps.columns:
        yield TextTable.of_columns(
            {
                "Column": [column.name for column in gaps.columns],
                "Gaps in your study": [f"{column.in_target:,}" for column in gaps.columns],
                "In the sources": [f"{column.in_sources:,}" * (len(gaps.studies) > 1) for column in gaps.columns],
                "Filled with": ["the levels' shares" if each.is_category else "the mean" for each in gaps.columns],
            }
        )


def left_out(analysis: Analysis, turns: Sequence["LeftOut"]) -> Iterator[Paragraph | TextTable]:
    if not turns:
        return
    now, skipped = today(analysis), len(analysis.sources) - len(turns)

    def error(estimate: Estimate | None) -> str:
        return ranges.with_range(estimate, now.write) if estimate else ""

    scale = ranges.slope if analysis.measure.classes else now.write
    yield Paragraph("Each source left out in turn", "subheading")
    yield Paragraph(
        sentences(
            "The whole analysis was repeated without each source, which shows how far your own result rests on it.",
            "That model, which is fitted for your study, then predicted those of the source's samples that no other "
            "study holds. This shows how it would travel to another centre with no adjustment. The bias is the mean of "
            "predicted less observed." * any(turn.own_error for turn in turns),
            f"The table omits {counted(skipped, 'other source')}." * bool(skipped),
        )
    )
    yield TextTable.of_columns(
        {
            "Left out": ["None", *(turn.source for turn in turns)],
            f"Your {now.name}": [error(now.estimate), *(error(turn.target_error) for turn in turns)],
            "Its samples": ["", *(f"{turn.unseen:,}" * bool(turn.unseen) for turn in turns)],
            f"Its {now.name}": ["", *(error(turn.own_error) for turn in turns)],
            "Its bias": ["", *(scale(turn.bias) * bool(turn.unseen) for turn in turns)],
        },
        0,
    )
