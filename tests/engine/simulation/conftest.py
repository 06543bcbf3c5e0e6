import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def single_threaded_blas():
    """On matrices this small, BLAS threads only wait for each other, and very long on a busy machine."""
    with threadpool_limits(1, "blas"):
        yield
