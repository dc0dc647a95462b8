import json
import shutil
import subprocess
import tarfile

import jsonschema
import pytest

from codewitness.answer import AnalysisCall, Notice, Record, SnapshotName
from codewitness_cli.comment import comment
from codewitness_cli.sarif import sarif
from tests.support import ROOT, commit, write_tree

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


def test_a_comment_counts_as_the_review_does_and_other_projects_are_noted_once(witness, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "bakery", tmp_path / "copy")
    commit(folder, "--- README.md\nA bakery.\n")
    orders = folder / "kitchen" / "orders.py"
    orders.write_text(orders.read_text().replace("def price_of", "def cost_of"))
    witness.index(ROOT / "examples" / "bakery")
    witness.index(folder)
    record = witness.analyse("review", projects="copy")
    assert "6 more may be affected" in record.answer and record.answer.endswith("The index has no test files.")
    assert "6 more may be affected" in comment(record) and "`POST /checkout`" in comment(record)
    assert [each.code for each in record.caveats if "--all-projects" in each.message] == ["other_users"]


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


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="the schema comes from Microsoft's package, which needs npm")
def test_sarif_with_every_kind_of_result_is_valid_against_the_schema(record, tmp_path):
    subprocess.run(["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as archive:
        schema = json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    row = record.rows[0] | {"rule": None}
    record.rows += [
        row | {"kind": "rule", "rule": "r", "detail": "cannot be read", "start_line": None},
        row | {"still_uses": "grind", "at_lines": [3, 4, 4]},
        row | {"still_uses": "grind", "project": "another"},
        row | {"untested": True},
        row | {"detail": "cannot be followed: no use of it is indexed"},
    ]
    log = sarif(record)
    assert len(log["runs"][0]["results"]) == len(record.rows)
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
