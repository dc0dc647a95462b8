import pytest

from codewitness.indexing.sources import kept_text
from codewitness.source.documentation import without_secrets
from tests.support import commit, write_tree


@pytest.mark.parametrize(
    "line",
    [
        "export DB_PASSWORD=hunter",
        '  "apiKey": "hunter",',
        "**Password:** hunter",
        "curl -H 'Authorization: Bearer hunter2hunter'",
        "postgres://shop:hunter@db/shop",
        "Use the key sk-hunter1Ab2Cd3Ef4Gh5Ij6Kl.",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_hidden_and_the_lines_keep_their_numbers(line):
    kept = without_secrets(f"Before\n{line}\nAfter")
    assert "hunter" not in kept and kept.count("\n") == line.count("\n") + 2 and kept.endswith("\nAfter")


def test_prose_about_secrets_stays():
    text = "A password is hashed by `hash_with_sha256_and_salt`. Basic authentication sends a token."
    assert without_secrets(text) == text


def test_a_script_that_is_named_for_secrets_is_not_stored_whole():
    assert kept_text("deploy/secrets.sh", "login hunter") == ""
    assert kept_text("deploy/start.sh", "serve") == "serve"


def test_only_tracked_documentation_is_stored_and_it_keeps_no_code_alive(witness, tmp_path):
    head = commit(tmp_path / "app", "--- app.py\ndef _forgotten(): ...\n--- docs/guide.rst\nCall `_forgotten`.\n")
    write_tree(tmp_path / "app", "--- diary.md\nMy own notes.\n")
    witness.index(tmp_path / "app")
    with witness.session("app") as reader:
        assert (set(reader.stored_paths("app")), reader.snapshots[0].commit) == ({"app.py", "docs/guide.rst"}, head)
    assert [row["name"] for row in witness.analyse("dead_code").rows] == ["_forgotten"]
