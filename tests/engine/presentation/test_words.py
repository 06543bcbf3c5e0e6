"""Over many analyses, goals and prices, the answer's sentences agree with one another and with its numbers."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.advice.analyse import Memo, analyse
from engine.advice.results.estimate import Estimate
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget, plan
from engine.base.strategies import Strategy
from engine.data.columns.coding import Feature
from engine.data.studies import Study
from engine.presentation.answer.aims import starting_goal
from engine.presentation.answer.model_figures import roc_curve
from engine.presentation.answer.scenario import scenario_of
from engine.presentation.answer.sections import SECTIONS, figures, other_sizes, titles
from engine.presentation.figures.figure import Curves, Line, Points
from engine.presentation.text import ranges
from engine.presentation.text.advice import plan_words, source_words, step_table, wording
from engine.presentation.text.advice.error_words import is_faint
from engine.presentation.text.blocks import Paragraph
from engine.presentation.text.model import model_words
from engine.presentation.text.outcomes.comparison import comparison_of
from engine.presentation.text.outcomes.kinds import metric_of
from engine.presentation.text.terms import meanings
from tests.known_truth import together

SEEDS = range(30)
NUMBER = r"−?\d(?:[\d,.]*\d)?(?:e[−+]?\d+)?"
RANGE = re.compile(rf"(?:({NUMBER})%? (?:more |samples? |more samples? )?)?\(({NUMBER})%? to ({NUMBER})%?\)")


def studies_of(seed):
    rng = np.random.default_rng(seed)
    count, size, unit = rng.choice([6, 30]), rng.choice([10, 24, 60]), 10.0 ** rng.choice([-3, 0, 0, 4])
    snr, kind = (
        (0, 0.5, 3, 10, 300)[seed % 5],
        ("plain", "plain", "classes", "groups", "covariate", "planned")[seed % 6],
    )
    effects = rng.normal(size=count) * np.sqrt(snr / count)

    def study(name, rows, likeness):
        x, age = rng.normal(size=(rows, count)), rng.normal(size=(rows, 1))
        y = x @ (likeness * effects + rng.normal(size=count) * np.sqrt((1 - likeness**2) * snr / count)) + rng.normal(
            size=rows
        )
        y = (y > np.median(y)) * 1.0 if kind == "classes" else unit * (y + age[:, 0] * (kind == "covariate"))
        groups = tuple(f"{name}{row // 2}" for row in range(rows)) if kind == "groups" else None
        return Study(name, x, y, groups=groups, covariates=age if kind == "covariate" else None)

    lent = rng.integers(2, 4) if kind == "planned" else rng.integers(4)
    sources = [study(f"site {'ABC'[k]}", rng.choice([15, 60]), rng.choice([1, 0.8, 0])) for k in range(lent)]
    return replace(
        together(
            study("ours", size, 1) if kind != "planned" else Study("ours", np.zeros((0, count)), np.zeros(0)), *sources
        ),
        classes=("no", "yes") if kind == "classes" else None,
        group="cage" * (kind == "groups"),
        covariates=(Feature.numeric("age"),) * (kind == "covariate"),
    )


@cache
def answers(seed):
    """The default answer first, then other prices, goals and another strategy."""
    rng, studies, memo = np.random.default_rng(seed), studies_of(seed), Memo()
    analysis = analyse(studies, memo=memo)
    level = (
        Goal("auc", rng.choice([0.6, 0.8, 0.97]).item())
        if studies.classes
        else Goal("r2", rng.choice([0.1, 0.6, 0.95]).item())
    )
    asked = [(None, Budget()), (None, Budget(rng.choice([0.1, 1, 500]).item())), (level, Budget())]
    asked.append((None, Budget(affordable=7, measure="brier" if studies.classes else "rmse")))
    found = [(analysis, plan(analysis, *each)) for each in asked]
    if not analysis.planned:
        other = analyse(studies, options=Options(strategy=list(analysis.strategies)[seed % 4]), memo=memo)
        found += [(analysis, plan(analysis, Goal("gain", rng.choice([2, 15]).item()))), (other, plan(other))]
    return found


def texts(analysis, sizes):
    yield from map(str, wording.tiles(analysis, sizes).tiles)
    yield from wording.shaped(analysis)
    parts = [part for title in titles(analysis) for part in SECTIONS[title](analysis, sizes).words]
    for part in parts if analysis.no_signal else [*parts, *other_sizes(analysis, sizes)]:
        yield from [part.text] if isinstance(part, Paragraph) else (cell for row in part.rows for cell in row)


def value(text):
    return float(text.replace(",", "").replace("−", "-"))


def test_the_cases_reach_every_kind_of_answer():
    said = " ".join(wording.answer(*each) for seed in SEEDS for each in answers(seed))
    kinds = ["Yes, with", "Pool? No,", "little difference", "Too early", "Nothing to pool", "No usable signal"]
    kinds += ["barely help", "Collect about", "You have enough", "out of reach", "would add little", "will it be"]
    assert [kind for kind in kinds if kind not in said] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_every_range_has_two_ends_around_its_value(seed):
    for text in (text for each in answers(seed) for text in texts(*each)):
        assert not re.search(
            r"\b(nan|inf|infinite|undefined|None)\b|  |\.\.|−0(\.0+)?(?![.\d])|(?<![\d.,])1 (more )?samples", text
        ), text
        assert not re.search(rf"from ({NUMBER}) to \1[,.] ", text), text
        for middle, low, high in RANGE.findall(text):
            assert value(low) < value(high), text
            assert not middle or value(low) <= value(middle) <= value(high), text


@pytest.mark.parametrize("seed", SEEDS)
def test_the_three_tiles_and_the_sources_tell_one_story(seed):
    for analysis, sizes in answers(seed):
        pool, error, samples = wording.tiles(analysis, sizes).tiles
        rows, advice = source_words.source_table(analysis).rows, analysis.recommendation
        kept = [row for row in rows if row[-1].startswith("Keep")]
        assert all(value(row[3].split()[0]) > 0 for row in kept), rows
        assert all(value(row[3].split()[0]) == 0 for row in rows if row not in kept), rows
        if pool.answer.startswith("Yes"):
            assert kept
            assert analysis.pooling.probability >= (0.95 if "very likely" in pool.detail else 0.8)
        if advice.strategy is advice.advised:
            assert not (kept and ("does not pool" in pool.detail or pool.answer.startswith("No")))
            assert bool(kept) or ("borrows" not in pool.detail and "data alone" not in error.detail)
            if pool.answer.startswith("Yes") and (found := re.search(r"R² ([\d.]+) .*It is ([\d.]+) with", str(error))):
                assert float(found[1]) > float(found[2]), error
        if "No model clearly" in error.detail or "In no source" in error.detail:
            everything = " ".join(texts(analysis, sizes))
            assert not re.search(
                r"Yes, with|Collect|advised \d|\d advised|(?<!at most )(?<!give )(?<!gives )R² \d|SNR\)? (is )?\d",
                pool.answer + error.detail + samples.answer,
            )
            assert "best possible" not in everything
            assert "sample-size" not in [figure.key for figure in figures(analysis, sizes)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_size_in_the_tile_is_the_marked_step(seed):
    for analysis, sizes in (each for each in answers(seed) if not each[0].no_signal):
        tile, table = plan_words.samples_tile(analysis, sizes), SECTIONS["Plan"](analysis, sizes).words[-1]
        marked = table.rows[table.marked] if table.marked is not None else ("",)
        if asked := re.match(rf"Collect (?:about )?({NUMBER})", tile.answer):
            assert marked[:2] == (step_table.advised_name(sizes), asked[1])
            assert not sizes.goal or marked[-1] == "over 99%" or value(marked[-1][:-1]) >= 80
        else:
            assert marked[0] in ("", "Today")
        lead = " ".join(part.text for part in plan_words.outlook(analysis, sizes))
        assert "R² −" not in lead
        if analysis.recommendation.sources and analysis.recommendation.strategy is analysis.recommendation.advised:
            alone = re.search(rf"alone, it takes about ({NUMBER})", lead)
            assert not alone or value(alone[1]) > sizes.needed.value, lead


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tile_has_at_most_two_sentences_and_the_first_tile_names_the_study(seed):
    for analysis, sizes in answers(seed):
        tiles = wording.tiles(analysis, sizes).tiles
        assert [tile for tile in tiles if len(re.findall(r"\.(?: |$)", tile.detail)) not in (1, 2)] == []
        assert ('"ours"' in tiles[0].detail, tiles[0].verdict is None) == (True, False)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tile_the_plot_the_sources_and_the_table_of_models_give_one_figure_for_each_side(seed):
    for analysis, sizes in answers(seed):
        metric = metric_of(analysis, sizes)
        if analysis.planned or not (comparison := comparison_of(metric)):
            continue
        drawn = {figure.key: figure for figure in figures(analysis, sizes)}
        lines = [mark for mark in drawn["sample-size"].marks if isinstance(mark, Line)]
        assert [line.labelled for line in lines] == [True, True]
        own, other = (line.y[line.x == analysis.target.used][0] for line in lines)
        assert own == pytest.approx(metric.today.value, abs=0.02 if metric.key == "auc" else 1e-9)
        tile = wording.tiles(analysis, sizes).tiles[1]
        assert "It is" not in tile.detail or f" {metric.write(other)} with" in tile.detail
        sentence = source_words.lending(analysis, metric)
        assert metric.write(other) in sentence
        if found := re.search(rf"from ({NUMBER}) to ({NUMBER}), a change of ({NUMBER})", sentence):
            assert value(found[2]) - value(found[1]) == pytest.approx(value(found[3]))
            assert drawn["pooling-by-size"].marks[-1].name == f"Today: {found[3]}"
        rows = {
            row[0]: row[1].split()[0] for row in model_words.strategy_table(metric, model_words.compared(analysis)).rows
        }
        if comparison.pools and analysis.recommendation.strategy is not Strategy.SPARSE:
            assert rows["Your data alone"] == metric.write(other)
        elif not comparison.pools:
            assert rows["All studies pooled"] == metric.write(other)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_goal_starts_at_a_round_value_that_asks_for_no_far_larger_study(seed):
    analysis, sizes = answers(seed)[0]
    for kind in () if analysis.no_signal or is_faint(analysis) else analysis.measure.goals[:-1]:
        goal = starting_goal(analysis, sizes, kind)
        assert goal.value == float(f"{goal.value:.2g}") or goal.value > 0.99
        aimed = plan(analysis, goal)
        is_the_easiest = goal.value in (0.01, 0.51, float(f"{analysis.measure.variance**0.5:.2g}"))
        assert is_the_easiest or aimed.assured <= 2 * sizes.advised.size


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_a_study_has_one_marker_and_every_sample_its_id(seed):
    analysis, sizes = answers(seed)[0]
    names, styles = {analysis.target.name, *(source.study.name for source in analysis.sources)}, set()
    for figure in figures(analysis, sizes):
        for mark in (mark for mark in figure.marks if isinstance(mark, Points | Curves) and mark.name in names):
            styles.add((mark.name, mark.style))
            assert len(mark.y) == 1 or len(mark.labels) == len(mark.y)
    assert len(styles) == len(dict(styles)) == len({style for _, style in styles})
    assert scenario_of(analysis).features >= analysis.features_used


def test_a_signal_that_may_be_none_gets_no_snr_and_no_ceiling():
    analysis = answers(1)[0][0]
    mean = analysis.strategies[Strategy.MEAN_ONLY]
    advice = replace(analysis.recommendation, strategy=Strategy.TARGET_ONLY, advised=Strategy.TARGET_ONLY, rmse=mean)
    errors = analysis.strategies | {Strategy.TARGET_ONLY: mean}
    faint = replace(analysis, snr=Estimate(0.2, 0, 1), recommendation=advice, strategies=errors)
    assert "No clear signal yet" in wording.answer(faint, plan(faint))
    assert not re.search(r"best possible|SNR\)? (is )?\d", " ".join(texts(faint, plan(faint))))


def test_a_lower_point_in_the_comparison_is_explained():
    explained = []
    for analysis, _ in (answers(seed)[0] for seed in SEEDS if seed % 6 != 5):
        errors = model_words.compared(analysis)
        lowest = min(errors, key=lambda strategy: errors[strategy].value)
        if errors[lowest].value < 0.99 * analysis.recommendation.rmse.value:
            explained.append(f'"{model_words.label(analysis, lowest)}" is' in model_words.choice(analysis))
    assert len(explained) > 3
    assert all(explained)


def test_the_area_under_the_roc_curve_is_the_auc():
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(0)
    events = (rng.random(80) < 0.3) * 1.0
    scores = (events + rng.normal(size=80)).round()
    false, true = roc_curve(events, scores)
    assert np.trapezoid(true, false) == pytest.approx(roc_auc_score(events, scores))


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((0, 0, 0), "0"),
        ((0.45, 0.36, 0.6), "0.45 (0.36 to 0.60)"),
        ((1.03, 1.025, 1.034), "1.030 (1.025 to 1.034)"),
        ((8, 3.1, 19), "8 (3.1 to 19)"),
        ((61, 61, 61), "61"),
    ],
)
def test_a_range_has_the_digits_that_tell_its_ends_apart(ends, text):
    assert ranges.with_range(Estimate(*ends)) == text


def test_a_tooltip_explains_each_term_of_its_text():
    assert [line.split(" – ")[0] for line in meanings("R² 0.9, on strong evidence. SNR 14.").splitlines()] == [
        "SNR",
        "R²",
        "Evidence",
    ]
