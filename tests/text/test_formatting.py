import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from codewitness.text.formatting import FORMATS, format_rows

ROWS = [{"name": "pay_now", "line": 3}, {"name": "total", "tags": ["a", "b"], "line": None}]


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("csv", 'name,line,tags\npay_now,3,\ntotal,,"[""a"", ""b""]"'),
        ("text", 'name     line  tags\n-------  ----  ----------\npay_now  3\ntotal          ["a", "b"]'),
        ("markdown", '| name | line | tags |\n| --- | --- | --- |\n| pay_now | 3 |  |\n| total |  | \\["a", "b"\\] |'),
    ],
)
def test_every_column_of_any_row_is_shown(format, expected):
    assert format_rows(ROWS, format) == expected


@pytest.mark.parametrize("format", FORMATS)
def test_no_rows_give_nothing(format):
    assert format_rows([], format) == ""


@pytest.mark.parametrize("rows", [[], ROWS])
def test_another_format_is_a_value_error(rows):
    with pytest.raises(ValueError, match="markdown, csv, json, text"):
        format_rows(rows, "yaml")


def test_rows_must_be_mappings():
    with pytest.raises(ValueError, match="column names"):
        format_rows([("a", 1)])


@pytest.mark.parametrize("format", FORMATS)
def test_a_cell_cannot_drive_a_terminal(format):
    text = format_rows([{"\x1b[2J": "\x1b]0;title\x07 \x9b31m \u202e \ud800 a\rb"}], format)
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " =1", "\n=1"])
def test_a_spreadsheet_reads_no_formula(cell):
    table = list(csv.reader(io.StringIO(format_rows([{cell: cell, "n": -1}], "csv"))))
    assert table == [["'" + cell, "n"], ["'" + cell, "-1"]]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"a1 _*`|\\[]()<>&#!~", "&amp;", "<b>", "__"]), min_size=1).map("".join))
def test_markdown_renders_a_cell_as_its_own_text(cell):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(format_rows([{"a": f"x{cell}x", "b": "end"}]))
    *_, first, second = (token.children for token in tokens if token.type == "inline")
    assert [(token.type, token.content) for token in first + second] == [("text", f"x{cell}x"), ("text", "end")]


def test_json_keeps_every_value():
    rows = [{"text": "é \u202e \x9b \n", "nested": {"a": [1, None]}}]
    assert json.loads(format_rows(rows, "json")) == rows


def test_wide_characters_stay_aligned():
    assert format_rows([{"a": "支払", "b": 1}, {"a": "pay", "b": 2}], "text").endswith("支払  1\npay   2")
