import threading

import pytest

from engine.base import parallel
from engine.base.parallel import both, in_parallel

SIZE = 200
PATIENCE = 30


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "available_cores", lambda: 2)


def test_nested_work_is_done_once_each_and_comes_back_in_order():
    done = []

    def tree(path):
        if len(path) == 4:
            done.append(path)
            return [path]
        branches = in_parallel(tree, [path + digit for digit in "012"], SIZE)
        return [leaf for branch in branches for leaf in branch]

    leaves = tree("")
    assert leaves == sorted(done)
    assert len(set(done)) == len(done) == 3**4


def test_two_jobs_run_at_the_same_time():
    meeting = threading.Barrier(2, timeout=PATIENCE)

    def meet(name):
        meeting.wait()
        return name

    assert both(lambda: meet("first"), lambda: meet("second"), SIZE) == ("first", "second")


@pytest.mark.parametrize("dimension", [10, 5000])
def test_small_and_large_work_stays_on_the_calling_thread(dimension):
    assert set(in_parallel(lambda _: threading.get_ident(), range(8), dimension)) == {threading.get_ident()}


@pytest.mark.parametrize("failing", [0, 1])
def test_a_failure_is_raised_only_when_no_work_is_left_running(failing):
    meeting, finished = threading.Barrier(2, timeout=PATIENCE), []

    def work(place):
        meeting.wait()
        if place == failing:
            raise KeyError(place)
        threading.Event().wait(0.05)
        finished.append(place)

    with pytest.raises(KeyError):
        in_parallel(work, range(2), SIZE)
    assert finished == [1 - failing]
