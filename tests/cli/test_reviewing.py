import json

import pytest

from codewitness.answer import AnalysisCall, Notice, Record, SnapshotName
from codewitness_cli.comment import comment
from codewitness_cli.sarif import sarif
from tests.support import commit, write_tree

KILN = """
    --- .codewitness.toml
    [[rules]]
    name = "nothing calls quench"
    never = "functions that call quench"
    --- kiln.py
    def fire(): ...
    def quench(): ...
    --- test_fire.py
    from kiln import fire
    def test_fire():
        fire()
    --- test_other.py
    def test_other(): ...
"""
MARKUP = "a`b`` @team <img src=x> [x](1) {0}\n# y"


@pytest.mark.slow
def test_a_broken_rule_fails_both_commands_and_the_tests_go_to_a_runner(cli, tmp_path):
    folder = tmp_path / "kiln"
    commit(folder, KILN)
    write_tree(folder, "--- kiln.py\ndef fire():\n    quench()\ndef quench(): ...\n")
    assert "`nothing calls quench`: `kiln.fire` at `kiln.py:2`" in (
        cli("review", "--repo", folder, "--format", "markdown", status=3).stdout
    )
    (result,) = json.loads(cli("check", "--repo", folder, "--format", "sarif", status=3).stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}
    assert cli("review", "--repo", folder, "--tests").stdout == "test_fire.py\n"
    write_tree(folder, "--- glazes.csv\nash\n")
    wider = cli("review", "--repo", folder, "--tests")
    assert (wider.stdout.split(), "glazes.csv" in wider.stderr) == (["test_fire.py", "test_other.py"], True)


@pytest.fixture
def record():
    row = {"qualified_name": MARKUP, "kind": "function", "path": "a b#.py", "start_line": 1, "project": "kiln"}
    return Record(
        id="1",
        question="",
        status="succeeded",
        caller="",
        created_at="",
        rows=[{**row, "rule": "r", "at_lines": [], "detail": None}],
        caveats=[Notice("unread_file", MARKUP)],
        analysis=AnalysisCall("check"),
        snapshots=[SnapshotName("kiln", "0")],
    )


def test_a_comment_has_a_repositorys_text_only_in_code_spans(record):
    span = "``` a`b`` @team <img src=x> [x](1) {0}\\n# y ```"
    text = comment(record)
    assert text.count(span) == 2 and "@team" not in text.replace(span, "")


def test_sarif_makes_no_link_or_placeholder_of_a_repositorys_text(record):
    (result,) = sarif(record)["runs"][0]["results"]
    assert r"\[x\](1) {{0}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "a%20b%23.py"}
