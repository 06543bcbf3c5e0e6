"""What referees ask of each study: its size and outcome, its gaps, and the errors with it left out."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from engine.advice.results.analysis import Analysis, StudySize
from engine.base.phrases import counted, number
from engine.presentation.text.blocks import Paragraph, TextTable, sentences
from engine.presentation.text.outcomes.kinds import kind_of
from engine.presentation.text.outcomes.metrics import Metric

if TYPE_CHECKING:
    from engine.advice.several.left_out_sources import LeftOut


def sizes(analysis: Analysis) -> TextTable:
    kind = kind_of(analysis)
    studies = [analysis.target, *(source.study for source in analysis.sources if not source.is_model)]

    def events(study: StudySize) -> str:
        return "" if study.events is None else f"{study.events:,} ({study.events / study.used:.0%})"

    columns = {
        "Study": [study.name for study in studies],
        "Rows": [f"{study.rows:,}" for study in studies],
        "Used": [f"{study.used:,}" for study in studies],
        "Events": list(map(events, studies)),
        kind.summary_header: list(map(kind.summary, studies)),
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
                f"{study.filled:,} ({number(100 * study.share, 2)}%)" if study.filled else "0" for study in gaps.studies
            ],
            "Columns absent": [f"{study.lacking:,}" for study in gaps.studies],
        }
    )
    texts = ["No missing outcome was filled in."]
    if gaps.columns:
        texts.append(
            "Each gap was filled once, from its own study's values of that column and without regard to the outcome. "
            "The intervals make no separate allowance for that."
        )
    if any(study.lacking for study in gaps.studies[1:]):
        texts.append("A source lends nothing about a column that it lacks.")
    if gaps.other_columns:
        texts.append(f"The table omits {counted(gaps.other_columns, 'column')} with fewer gaps.")
    yield Paragraph(sentences(*texts))
    if gaps.columns:
        yield TextTable.of_columns(
            {
                "Column": [column.name for column in gaps.columns],
                "Gaps in your study": [f"{column.in_target:,}" for column in gaps.columns],
                "In the sources": [f"{column.in_sources:,}" if gaps.studies[1:] else "" for column in gaps.columns],
                "Filled with": ["the levels' shares" if column.is_category else "the mean" for column in gaps.columns],
            }
        )


def left_out(analysis: Analysis, chosen: Metric, turns: Sequence["LeftOut"]) -> Iterator[Paragraph | TextTable]:
    if not turns:
        return
    kind, skipped = kind_of(analysis), len(analysis.sources) - len(turns)
    metric, recorded = kind.for_records(chosen), kind.recorded
    yours = [metric.today, *(metric.from_record(turn.target_error) for turn in turns)]
    yield Paragraph("Each source left out in turn", "subheading")
    texts = ["The whole analysis was repeated without each source, which shows how far your own result rests on it."]
    if any(turn.own_error for turn in turns):
        texts.append(
            "That model, which is fitted for your study, then predicted those of the source's samples that no other "
            "study holds. This shows how it would travel to another centre with no adjustment. The bias is the mean of "
            "predicted less observed."
        )
    if skipped:
        texts.append(f"The table omits {counted(skipped, 'other source')}.")
    yield Paragraph(sentences(*texts))
    yield TextTable.of_columns(
        {
            "Left out": ["None", *(turn.source for turn in turns)],
            f"Your {metric.name}": [metric.write(estimate.value) for estimate in yours],
            "Its samples": ["", *(f"{turn.unseen:,}" if turn.unseen else "" for turn in turns)],
            f"Its {recorded.name}": [
                "",
                *(recorded.with_range(turn.own_error) if turn.own_error else "" for turn in turns),
            ],
            "Its bias": ["", *(kind.write_bias(turn.bias) if turn.unseen else "" for turn in turns)],
        },
        0,
    )
