import os
import subprocess
import sys

import pytest

# In a process of its own, since the limit is the process's, and scipy's BLAS must arrive while it is on.
SCRIPT = """
from concurrent.futures import ThreadPoolExecutor
import numpy, threadpoolctl
from engine.base.blas import one_blas_thread

def show():
    print(*{each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"}, sep=",")

first, second = one_blas_thread(), one_blas_thread()
with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
    show()
    one.submit(first.__enter__).result()
    import scipy.linalg
    other.submit(second.__enter__).result()
    one.submit(first.__exit__, None, None, None).result()
    show()
    other.submit(second.__exit__, None, None, None).result()
    show()
"""


def test_jobs_that_overlap_on_living_threads_share_the_limit_and_leave_blas_as_they_found_it():
    ran = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | {"OPENBLAS_NUM_THREADS": "2"}, capture_output=True, check=True
    )
    before, during, after = ran.stdout.split()
    if before != b"2":
        pytest.skip("BLAS has no second thread here")
    assert (during, after) == (b"1", b"2")
