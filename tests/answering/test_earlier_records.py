"""A record from before rows had `chain` and answers had `total` replays as reproduced."""

import msgspec

from codewitness import Codewitness
from codewitness.answering import replay
from tests.support import write_tree

CODE = """
    --- a_test.py
    from b import f
    def test_f(): f()
    --- b.py
    def f(): ...
    def g(): f()
    def h(): f()
"""


def test_only_its_columns_and_the_rows_that_it_showed_are_compared(settings, tmp_path, monkeypatch):
    with Codewitness(settings, max_result_rows=2) as witness:
        witness.index(write_tree(tmp_path / "repo", CODE))
        record = witness.analyse("blast_radius", symbol="f")
        whole = witness.analyse("blast_radius", symbol="f", limit="all")
        rows = [{name: value for name, value in row.items() if name != "chain"} for row in whole.rows[1:]]
        assert [row["name"] for row in rows] == ["h", "test_f"] != [row["name"] for row in record.rows]

        def as_stored(rows):
            earlier = msgspec.structs.replace(record, rows=rows, total=None)
            monkeypatch.setattr(replay, "original_of", lambda db, job: (earlier, "analysis", {}))
            return witness.replay(record.id)

        assert as_stored(rows).reproduced is True
        assert as_stored([rows[0], rows[1] | {"depth": 2}]).reproduced is False
