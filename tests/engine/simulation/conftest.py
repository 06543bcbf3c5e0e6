import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """On matrices this small, BLAS threads only wait for each other, and very long on a busy machine."""
    with threadpool_limits(1, "blas"):
        yield
