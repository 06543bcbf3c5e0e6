"""What the name of a class suggests about it: whether it is the event, such as a case, or its opposite."""

import re

_EVENTS = re.compile(
    r"case|cases|positive|pos|\+|diseased|disease|ill|sick|affected|patient|cancer|tumor|tumour|malignant|infected"
    r"|dead|died|deceased|death|event|responder|resistant|abnormal|relapse|present"
    r"|(?:1:)?(?:deceased|recurred/progressed|recurred|relapsed|progressed|progression|recurrence|failed|failure)"
)
_NON_EVENTS = re.compile(
    r"control|controls|ctrl|ctl|negative|neg|-|–|healthy|normal|unaffected|benign|alive|survived|susceptible|absent"
    r"|none|(?:0:)?(?:living|censored|disease ?free)"
)
_ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "ja", "oui", "high"), 1)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "nein", "non", "low"), -1)


def names_condition(label: str) -> bool:
    """True of case, control and the like."""
    return any(each.fullmatch(label.casefold()) for each in (_EVENTS, _NON_EVENTS))


def event_lean(label: str) -> int:
    """1 for a value that is usually the event, such as case or yes, −1 for its opposite, and otherwise 0."""
    key = label.casefold()
    return _ANSWERS.get(key, 0) or bool(_EVENTS.fullmatch(key)) - bool(_NON_EVENTS.fullmatch(key))
