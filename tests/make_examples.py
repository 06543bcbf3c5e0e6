"""Writes the bundled examples: uv run python -m tests.make_examples"""

import csv

from engine.data.importing.examples import EXAMPLES
from tests.known_truth import Setting, World

SETTING = Setting(features=200, target_size=50, snr=9, neighbour_correlation=0.9)


def sources(world, example):
    def near(ssr):
        return world.coefficients + world.direction(ssr * SETTING.snr)

    return [
        [("Partner lab", 120, near(0.05), 1)],
        [("Other species", 150, world.direction(SETTING.snr), 1)],
        [
            ("Last year", 60, near(0.03), 1),
            ("Partner lab", 70, near(0.2), 1),
            ("Other species", 70, world.direction(SETTING.snr), 1),
            ("Old instrument", 50, near(0.2), 12),
        ],
    ][example]


def rows(example):
    world = World(SETTING, example)
    yield ["sample", "study", "protein", *(f"band_{j + 1:03}" for j in range(SETTING.features))]
    count = 0
    for description in [("Our lab", SETTING.target_size, world.coefficients, 1), *sources(world, example)]:
        study = world.study(*description)
        for outcome, features in zip(study.outcome, study.features, strict=True):
            count += 1
            yield [f"S{count:03}", study.name, f"{14 + 0.3 * outcome:.3f}", *(f"{5 + x:.2f}" for x in features)]


if __name__ == "__main__":
    for number, each in enumerate(EXAMPLES):
        with each.request.files[0].origin.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows(number))
