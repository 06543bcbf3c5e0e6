"""What a column's name suggests about a time to an event."""

import re

from engine.data.hints import words_of

_ENDPOINT = re.compile(r"os|pfs|dfs|rfs|efs|dss|dmfs|mfs|pfi|dfi|ttp|tte|surv|survival|survtime|futime|followup|lenfol")
_SPAN = re.compile(r"\w*time|t|days?|weeks?|months?|years?|yrs|mo|duration|aval|fu")
_CENSORING = re.compile(r"cens|censor\w*|cnsr|events?|fustat|fstat|dead|death|died|deceased|vital")
_ENDING = re.compile(r"status|stat|state|ind|indicator|flag|delta|outcome|observed")
_EVENT = re.compile(r"relapsed?|recur\w*|progress\w+|failed|failure")
_FILLER = frozenset({"overall", "is", "of", "at", "last", "patient", "to", "occurred"})


def _words(name: str) -> list[str]:
    return " ".join(words_of(name)).replace("follow up", "followup").split()


def _has(name: str, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(word) for word in _words(name) for pattern in patterns)


def names_survival(name: str) -> bool:
    """True of os_months, follow-up days and time_to_relapse, which hardly ever go without a status."""
    alone = len(_words(name)) == 1 and _has(name, _ENDPOINT)
    return alone or (_has(name, _SPAN) and _has(name, _ENDPOINT, _CENSORING, _EVENT))


def names_duration(name: str) -> bool:
    return _has(name, _ENDPOINT, _SPAN) and "age" not in _words(name)


def names_censoring(name: str) -> bool:
    return any(word.startswith(("cens", "cnsr", "event")) for word in _words(name))


def words_in_common(name: str, other: str) -> int:
    return len(set(_words(name)) & set(_words(other)))


def names_status_of(name: str, time: str) -> bool:
    """All its words speak of an ending or are the time's own, so that smoking_status is none."""
    words, own = [word for word in _words(name) if word not in _FILLER], _words(time)

    def fits(word: str) -> bool:
        return _has(word, _CENSORING, _ENDING, _EVENT) or word == "survival" or (word in own and not _has(word, _SPAN))

    return bool(words) and all(map(fits, words))


def names_follow_up(name: str, outcome: str, *, timed: bool) -> bool:
    """True of the time that goes with an outcome such as death and, beside a `timed` outcome, of other endpoints."""
    if timed:
        ending = _has(name, _ENDPOINT) and _has(name, _CENSORING, _ENDING)
        return ending or names_survival(name) or (names_status_of(name, "") and _has(name, _CENSORING, _EVENT))
    return names_status_of(outcome, name) and (names_survival(name) or _words(name) == ["time"])
