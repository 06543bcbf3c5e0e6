import contextlib
import gzip
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.base.errors import InputError
from tests.engine.data.lab_tables import (
    assert_holds,
    assert_same,
    csv,
    guess,
    load,
    study_table,
)

seeds = st.integers(0, 10_000)


@settings(max_examples=150)
@given(
    seed=seeds,
    features=st.integers(1, 30),
    scale=st.sampled_from([1e-9, 1, 1000, 1e9]),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([0, 1, 2]),
    preamble=st.sampled_from(["", "Results\n\n", "# one; two, three\n", "Date:\t1.2.2020\nGain:\t4\n\n"]),
    row_numbers=st.booleans(),
    zipped=st.booleans(),
)
def test_tables_survive_any_dialect(
    seed, features, scale, separator, decimal, line_end, encoding, quoting, preamble, row_numbers, zipped
):
    table = study_table(seed, features)
    table.iloc[:, 3:] *= scale
    shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    text = preamble + csv(shuffled, sep=separator, decimal=decimal, quoting=quoting, index=row_numbers)
    content = text.replace("\n", line_end).encode(encoding)
    assert_holds(load(gzip.compress(content) if zipped else content), table)


@given(seeds)
def test_the_order_of_rows_and_columns_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    table = study_table(seed).assign(protein=[1, 2] * 10, snp=["CC", "CT", "TT", "CT"] * 5)
    table.iloc[rng.integers(0, 20, 3), rng.integers(3, 11, 2)] = np.nan
    shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    first, second = guess(table), guess(shuffled)
    assert_same(first, second)
    assert (first.feature_names, first.target.ids) == (second.feature_names, second.target.ids)


def originals():
    table = study_table(features=6).assign(snp=["AA", "AG"] * 10)
    book = io.BytesIO()
    table.to_excel(book, index=False)
    texts = [csv(table), csv(table, sep=";", decimal=",", quoting=2), csv(table.set_index("sample").T, index=True)]
    return [
        *map(str.encode, texts),
        texts[0].encode("utf-16"),
        gzip.compress(texts[0].encode(), mtime=0),
        book.getvalue(),
    ]


ORIGINALS = originals()
splinters = st.binary(max_size=6) | st.sampled_from([b'"', b"\n", b",", b";", b"#", b"\x00", b"e999", b"\n\n#,", b" "])


@settings(max_examples=300)
@given(
    original=st.sampled_from(range(len(ORIGINALS))),
    wounds=st.lists(
        st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 5, 80, 9999]), splinters), min_size=1, max_size=4
    ),
    named=st.booleans(),
)
def test_damaged_files_give_usable_studies_or_a_message(original, wounds, named):
    content = ORIGINALS[original]
    for position, length, splinter in wounds:
        start = position * len(content) // 1000
        content = content[:start] + splinter + content[start + length :]
    with contextlib.suppress(InputError):
        studies = (load if named else guess)(content)
        assert studies.target.size >= 5
        for study in studies.all:
            assert study.features.shape == (study.size, len(studies.feature_names))
            assert np.isfinite(study.features).all()
            assert np.isfinite(study.outcome).all()
