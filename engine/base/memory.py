"""Refuses work that the free memory could not hold, before it begins."""

import psutil

from engine.base.errors import InputError


def require_memory(subject: str, needed: float) -> None:
    """Raises `InputError` unless `needed` bytes are free."""
    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{subject} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Close other programs, or keep fewer features or samples."
        )
