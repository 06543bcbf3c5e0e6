"""The thresholds of the advice are all in one place."""

import ast
import re
from pathlib import Path

from engine.advice import priors

ADVICE = Path(priors.__file__).parent


def test_no_comparison_in_the_advice_holds_a_threshold_of_its_own():
    """0, 1, 2 and a half belong to formulas, and anything tiny is a tolerance for rounding."""
    found = [
        f"{path.name}, line {number.lineno}: {number.value}"
        for path in ADVICE.rglob("*.py")
        for comparison in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(comparison, ast.Compare)
        for number in ast.walk(comparison)
        if isinstance(number, ast.Constant) and type(number.value) in (int, float)
        if number.value not in (0.5, 1, 2) and number.value > 1e-4
    ]
    assert not found


def test_every_prior_is_used():
    source = " ".join(p.read_text(encoding="utf-8") for p in ADVICE.parent.rglob("*.py") if p.name != "priors.py")
    assert {name for name in vars(priors) if name.isupper()} <= set(re.findall(r"\w+", source))
