import threading

import pytest

from app.background.jobs import JobRunner
from engine.base.errors import InputError


@pytest.fixture
def runner(qapp):
    runner = JobRunner()
    yield runner
    runner.shut_down()


def test_a_result_that_is_already_queued_is_dropped_when_a_new_job_starts(qtbot, runner):
    results, finished = [], threading.Event()
    runner.succeeded.connect(results.append)
    runner.start(lambda progress: finished.set() or "old")
    finished.wait()
    with qtbot.waitSignal(runner.succeeded):
        runner.start(lambda progress: "new")
    assert results == ["new"]


def test_progress_of_a_part_is_scaled_to_the_whole(qtbot, runner):
    with qtbot.waitSignal(runner.progressed) as report:
        runner.start(lambda progress: progress.part(0.5, 1).part(0, 0.5).report(0.5, "Halfway"))
    assert report.args == [0.625, "Halfway"]


def test_bad_input_is_a_refusal_and_anything_else_an_exception(qtbot, runner):
    def fail(error):
        raise error

    with qtbot.waitSignal(runner.refused):
        runner.start(lambda progress: fail(InputError("no")))
    with qtbot.captureExceptions() as caught:
        runner.start(lambda progress: fail(KeyError("bug")))
        qtbot.waitUntil(lambda: bool(caught))
    assert caught[0][0] is KeyError
    assert not runner.busy
