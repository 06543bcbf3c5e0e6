"""Matches names to sample ids that a program has wrapped, as in bam/S1.bam, or respelt, as R makes X1.A of 1-A."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from engine.data.names import id_key

BARE = "*"
"""A wrapper is written with a star in place of the id. This one is also what stands for every wrapper at once."""

Block = dict[str, str]
"""For each name, the `id_key` of its sample."""

_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_MOST_TOKENS = 16


def bare_matches(names: Iterable[str], ids: Iterable[str]) -> Block:
    """Returns the names that are ids, but for case, punctuation or R's leading X."""
    keys, known = {name: id_key(name) for name in set(names)}, set(map(id_key, set(ids))) - {""}
    found = {name: key for name, key in keys.items() if key in known}
    if not (spare := _by_tokens(known.difference(found.values()))):
        return found
    loose = {name: _tokens(key) for name, key in keys.items() if name not in found}
    loose = {name: id_key(tokens[1:]) if re.match(r"x \d", tokens) else tokens for name, tokens in loose.items()}
    uses = Counter(loose.values())
    return found | {name: spare[tokens] for name, tokens in loose.items() if tokens in spare and uses[tokens] == 1}


def matching_blocks(names: Iterable[str], ids: Iterable[str]) -> dict[str, Block]:
    """Returns, by wrapper, each block of names that matches half of the ids, or that is half of the names."""
    names, known = set(names) - {""}, set(map(id_key, set(ids))) - {""}
    fewer = max(1, min(len(names), len(known)))
    if 2 * len(bare := bare_matches(names, known)) >= fewer:
        return {BARE: bare}
    by_tokens = _by_tokens(known)
    openings = {tokens.split()[0] for tokens in by_tokens if tokens[0].isalpha() and " " in tokens}
    blocks: dict[str, Block] = defaultdict(dict)
    likeliest: Block = {}
    for name in sorted(names):
        for wrapper, inside in _unwrappings(name, openings):
            if inside in by_tokens:
                blocks[wrapper][name] = by_tokens[inside]
                likeliest.setdefault(name, by_tokens[inside])
    if all(key.isdecimal() for key in known):
        # Some number stands in almost any name, and S0 to S89 must not be taken for 1 to 90.
        whole = {wrapper: block for wrapper, block in blocks.items() if len(block) >= fewer}
        sizes = {wrapper: sum(is_wrapped_in(name, wrapper) for name in names) for wrapper in whole}
        return {wrapper: block for wrapper, block in whole.items() if len(block) >= 0.9 * sizes[wrapper]}
    if 2 * len(likeliest) >= fewer and len(set(likeliest.values())) == len(likeliest):
        return {max(blocks, key=lambda wrapper: len(blocks[wrapper])): likeliest}
    return {wrapper: block for wrapper, block in blocks.items() if 2 * len(block) >= fewer}


def is_wrapped_in(name: str, wrapper: str) -> bool:
    if BARE not in wrapper:
        return any(is_wrapped_in(name, starred) for starred in (wrapper + BARE, BARE + wrapper))
    before, _, after = wrapper.casefold().partition(BARE)
    return bool(re.search(rf"(?:^|[/\\]){re.escape(before)}.+{re.escape(after)}$", name.casefold()))


def _tokens(key: str) -> str:
    return " ".join(_TOKEN.findall(key))


def _by_tokens(keys: set[str]) -> dict[str, str]:
    spelt = {key: _tokens(key) for key in keys}
    uses = Counter(spelt.values())
    return {tokens: key for key, tokens in spelt.items() if tokens and uses[tokens] == 1}


def _unwrappings(name: str, openings: set[str]) -> Iterator[tuple[str, str]]:
    """Yields each run of the name's words and numbers, longest first, with its wrapper short of any folder.

    A run may also start inside a word that ends with one of the `openings`, as S1 does in SampleS1.
    """
    tokens = list(_TOKEN.finditer(name))[-_MOST_TOKENS:]
    words = [token[0].casefold() for token in tokens]
    for length in range(len(tokens), 0, -1):
        for start in range(len(tokens) - length + 1):
            first, *rest = words[start : start + length]
            for cut in range(len(first) if rest else 1):
                if not cut or first[cut:] in openings:
                    before, after = name[: tokens[start].start() + cut], name[tokens[start + length - 1].end() :]
                    inside = " ".join([first[cut:], *rest]) if rest else (first.lstrip("0") or "0")
                    yield before.replace("\\", "/").rpartition("/")[2] + BARE + after, inside
