import pytest

from codewitness.errors import SourceError
from codewitness.source.credentials import user_for
from codewitness.source.scanning import Scanner
from tests.source.helpers import TOKEN, git_server, is_wanted, origin, scan
from tests.support import commit, git, write_tree


def test_a_user_name_in_a_url_goes_to_the_credential_helper(settings, tmp_path, monkeypatch):
    commit(tmp_path / "served/code", "--- a.py\n")
    helper = f"!f() {{ grep -q username=alice && echo password={TOKEN}; }}; f"
    git(tmp_path, "config", "--file", "gitconfig", "credential.helper", helper)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    with git_server(tmp_path / "served", TOKEN) as server:
        assert list(scan(settings, server.url.replace("//", "//alice@") + "/code").files) == ["a.py"]
        assert "alice" in server.users


def test_each_kind_of_bitbucket_token_gets_its_user_name():
    assert user_for("bitbucket.org", "ATATT3x") == "x-bitbucket-api-token-auth"
    assert user_for("bitbucket.org", "ATCTT3x") == "x-token-auth"


def test_a_git_that_would_ignore_our_settings_is_refused(settings, tmp_path, monkeypatch):
    write_tree(tmp_path, "--- bin/git\n#!/bin/sh\necho git version 2.30.2\n")
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(SourceError, match=r"2\.30\.2 is too old: install git 2\.31"):
        scan(settings, (tmp_path / "code").as_uri())


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_revision_that_a_partial_clone_lacks_is_explained(settings, tmp_path, filter):
    commit(tmp_path / "code", "--- a.py\nx = 1\n")
    head = commit(tmp_path / "code", "--- a.py\nx = 2\n")
    git(tmp_path / "code", "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", f"--filter={filter}", (tmp_path / "code").as_uri(), "partial")
    assert scan(settings, tmp_path / "partial").commit == head
    with pytest.raises(SourceError, match="is a partial clone"):
        origin(settings, tmp_path / "partial").scan_revision(Scanner(settings, is_wanted), "HEAD~1")
    git(tmp_path / "partial", "fetch", "-q", "--refetch", "--no-filter")
    assert origin(settings, tmp_path / "partial").scan_revision(Scanner(settings, is_wanted), "HEAD~1").files


def test_a_credential_in_a_manifest_is_never_stored(settings, tmp_path):
    write_tree(tmp_path / "code", "--- requirements.txt\nlib @ git+https://me:hunter2@host/lib.git\n")
    found = Scanner(settings, lambda path: True).scan_folder(tmp_path / "code")
    assert list(found.texts.values()) == ["lib @ git+https://***@host/lib.git\n"]
