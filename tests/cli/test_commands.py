import csv
import io
import json
import os
import pty
import select
import subprocess
import sys

import pytest
from sqlalchemy import text

from codewitness import InvalidInput, SourceError
from tests.service.harness import COMMAND
from tests.support import SHOP, commit, free_port, write_tree


def test_a_newcomers_first_question(cli):
    done = cli("ask", "who calls validate_token?", "--repo", SHOP)
    assert "shop/checkout.py:10" in done.stdout and "MATCH" in done.stdout
    assert "6 files" in done.stderr and "Calls bound" in done.stderr
    assert cli("ask", "who calls validate_token?", "--repo", SHOP).stderr == ""


def test_two_folders_of_one_name_stay_apart_and_an_edit_is_seen(witness, cli, tmp_path):
    for name in ("one", "two"):
        witness.index(write_tree(tmp_path / name / "src", f"--- a.py\ndef f(): ...\ndef {name}(): f()\n"))
    write_tree(tmp_path / "one" / "src", "--- b.py\nfrom a import f\ndef later(): f()\n")
    record = cli.json("ask", "who calls f?", "--repo", tmp_path / "one" / "src")
    assert sorted(row["name"] for row in record["rows"]) == ["later", "one"]
    assert len(witness.projects()) == 2


def test_index_reports_and_export_is_the_graph(cli, tmp_path):
    write_tree(tmp_path / "repo", "--- größe.py\ndef f(): ...\n--- big.py\n" + "x = 1\n" * 50)
    summary = cli.json("index", tmp_path / "repo", "--no-vectors", CODEWITNESS_MAX_FILE_BYTES="100")
    assert (summary["files"], [entry["path"] for entry in summary["skipped"]]) == (1, ["big.py"])
    lines = cli("export", "--project", "repo", PYTHONIOENCODING="ascii").stdout.splitlines()
    assert {"größe", "f"} <= {json.loads(line).get("name") for line in lines}


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["ask", " "], 2, "question is empty"),
        (["ask", "who calls f?", "--project", "none"], 1, "The projects are: shop"),
        (["index", "/no/such/folder"], 1, "does not exist"),
        (["cypher", "RETURN $a", "--param", "a=text"], 2, "needs quotes"),
        (["analysis", "caller", "symbol=f"], 1, "Did you mean `callers`"),
        (["replay", "nothing"], 1, "no record with the id"),
    ],
)
def test_a_failure_names_its_cause(shop_cli, arguments, status, cause):
    done = shop_cli(*arguments, "--json", status=status)
    assert cause in done.stderr and cause in json.loads(done.stdout)["error"]["message"]


def test_an_unknown_question_with_no_model_says_what_works(shop_cli):
    record = shop_cli.json("ask", "Who wrote validate_token?", status=3)
    assert record["outcome"] == "unanswerable" and "CODEWITNESS_LLM_MODEL" in record["answer"]
    assert shop_cli.json("ask", stdin=record["suggestions"][0])["outcome"] == "answered"


def test_checking_cypher_needs_no_data_folder(cli, settings):
    assert cli.json("cypher", "MATCH (f:Fucntion) RETURN f.name", "--check")["verdict"] == "repair"
    assert cli.json("cypher", "MATCH (f) DELETE f", "--check", status=3)["errors"][0]["column"] == 11
    assert not settings.home.exists()


def test_text_stays_text_in_tables_and_csv(shop_cli):
    value = "=1+1 [red]\x1b[2J"
    arguments = ["cypher", "RETURN $value AS value", "--param", f"value={json.dumps(value)}"]
    shown = shop_cli(*arguments).stdout
    assert "=1+1 [red]" in shown and "\x1b" not in shown
    (row,) = csv.DictReader(io.StringIO(shop_cli(*arguments, "--format", "csv").stdout))
    assert row["value"].startswith("'=1+1")


def test_a_broken_chain_exits_with_3(witness, cli):
    key = cli.json("keys", "create", "--role", "member", "--project", "shop")
    assert key["key"].startswith("cw_") and cli.json("audit", "verify")["events"] == 1
    with witness.backends.db.write() as connection:
        connection.execute(text("UPDATE audit_events SET caller = 'nobody'"))
    assert "Event 1 was altered" in cli("audit", "verify", status=3).stdout


def test_doctor_names_what_is_down(cli):
    url = f"redis://:hunter2@127.0.0.1:{free_port()}"
    report = cli.json("doctor", status=1, CODEWITNESS_BROKER_URL=url, CODEWITNESS_EMBEDDINGS="false")
    assert [each["component"] for each in report["components"] if each["status"] == "down"] == ["broker"]
    assert "hunter2" not in json.dumps(report)


def test_help_imports_no_heavy_library():
    code = "import sys, codewitness_cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sqlalchemy", "celery", "flask", "rich", "tree_sitter", "openai", "numpy"}


def test_the_prompt_answers_links_paths_and_keeps_history(shop_cli, shop):
    ours, theirs = pty.openpty()
    environment = shop_cli.environment | {"TERM": "xterm", "COLUMNS": "200"}
    process = subprocess.Popen([*COMMAND, "ask"], env=environment, stdin=theirs, stdout=theirs, stderr=theirs)

    def read_until(wanted):
        seen = b""
        while wanted not in seen:
            assert select.select([ours], [], [], 90)[0], seen
            seen += os.read(ours, 65536)
        return seen

    try:
        # A prompt turns bracketed paste on once it is listening.
        read_until(b"\x1b[?2004h")
        os.write(ours, b"who calls validate_token?\r")
        assert (SHOP / "shop" / "auth.py").as_uri().encode() in read_until(b"\x1b[?2004h")
        os.write(ours, b"\x04")
        assert process.wait(90) == 0
    finally:
        process.kill()
        os.close(ours), os.close(theirs)
    assert "who calls validate_token?" in (shop.settings.home / "history").read_text()


def test_a_mistyped_source_or_ref_leaves_the_projects_as_they_were(witness, tmp_path):
    commit(tmp_path / "repo", "--- a.py\n")
    with pytest.raises(SourceError):
        witness.index(tmp_path / "repo", ref="mian")
    assert witness.projects() == []
    witness.index(tmp_path / "repo")
    with pytest.raises(SourceError):
        witness.index((tmp_path / "reop").as_uri(), project="repo", repoint=True)
    with pytest.raises(InvalidInput, match="not valid UTF-8"):
        witness.index(tmp_path / "caf\udce9")
    assert [project.source for project in witness.projects()] == [str(tmp_path / "repo")]
