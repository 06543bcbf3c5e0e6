"""A table as a project keeps it: as it was read, with one sample a row, and without the columns that it withholds.

The bytes are a first line that marks them, a line of JSON, and then the cells row by row as little-endian doubles,
with words coded as in `table.py`.
"""

import json
from collections.abc import Set
from dataclasses import asdict, replace

import numpy as np

from engine.base.archive import require
from engine.base.decisions import Decision
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.identity import Identity
from engine.data.cells.spelling import Form, Word, read_word
from engine.data.cells.table import Table, blocks, word_cells, word_places

_MARK = b"\0poolwise-table 1\n"


def is_stored(source: Input) -> bool:
    return isinstance(source.origin, bytes) and source.origin.startswith(_MARK)


def write(table: Table, withheld: Set[int]) -> Input:
    """Returns the table's input, with this form in place of its file. The `withheld` columns keep only their names."""
    hidden, used = sorted(withheld), np.zeros(len(table.words), dtype=bool)

    def shown(stretch: slice) -> np.ndarray:
        cells = table.cells[stretch].copy()
        cells[:, hidden] = np.nan
        return cells

    for stretch in blocks(*table.cells.shape):
        places = word_places(shown(stretch))
        used[places[places >= 0]] = True
    renumbered, parts = word_cells(np.cumsum(used) - 1), []
    for stretch in blocks(*table.cells.shape):
        cells = shown(stretch)
        places = word_places(cells)
        cells[places >= 0] = renumbered[places[places >= 0]]
        parts.append(cells.astype("<f8", copy=False).tobytes())
    words = [table.words[place] for place in np.flatnonzero(used).tolist()]
    head = {
        "header": table.header,
        "withheld": hidden,
        "words": [word.text for word in words],
        "codes": {place: (word.number, word.form is Form.NUMBER) for place, word in enumerate(words) if word.is_coded},
        "lines": table.lines.tolist(),
        "sheets": table.sheets if len(table.sheets) == 1 else (),
        "notes": [note for note in table.notes if isinstance(note, str)],
        # These were applied to the cells, so only the original file can reverse them.
        "decisions": [asdict(replace(note, undo=())) for note in table.notes if isinstance(note, Decision)],
        "identities": {
            place: asdict(identity) | {"alleles": sorted(identity.alleles)}
            for place, identity in table.identities.items()
        },
        "weight_type": table.weight_type,
    }
    content = b"".join([_MARK, json.dumps(head).encode(), b"\n", *parts])
    return replace(table.input, origin=content, checksum=table.input.sha256())


def read(source: Input, _: Progress) -> Table:
    from cattrs import BaseValidationError, structure  # It is slow to import, and only projects need it.

    content = source.read_bytes()
    try:
        end = content.index(b"\n", len(_MARK))
        head = json.loads(content[len(_MARK) : end])
        header, words, sheets, notes = (tuple(map(str, head[key])) for key in ("header", "words", "sheets", "notes"))
        lines, withheld = np.array(head["lines"], dtype=np.intp), frozenset(map(int, head["withheld"]))
        identities = structure(head.get("identities", {}), dict[int, Identity])
        decisions = structure(head.get("decisions", []), tuple[Decision, ...])
        known = [read_word(word, source.options.decimal or ".") for word in words]
        for place, (code, scale) in structure(head.get("codes", {}), dict[int, tuple[float, bool]]).items():
            known[place] = Word(words[place], Form.NUMBER if scale else Form.TEXT, code, is_coded=True)
        limits.check_memory(source.name, len(lines) * len(header))
        cells = np.frombuffer(content, "<f8", offset=end + 1).reshape(len(lines), len(header)).astype(float)
        require(cells.size and all(word_places(cells[stretch]).max() < len(words) for stretch in blocks(*cells.shape)))
    except (ValueError, TypeError, LookupError, OverflowError, BaseValidationError) as error:
        raise InputError(f"The project's copy of {source.name} is damaged. Open the original file.") from error
    table = Table(source, header, cells, known, lines, sheets, withheld=withheld)
    return replace(table, notes=notes + decisions, identities=identities, weight_type=str(head.get("weight_type", "")))
