import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from codewitness.errors import InvalidInput, NotFound, SourceError
from codewitness.source.mirror import delete_mirror
from codewitness.source.scanning import Scanner
from tests.source.helpers import TOKEN, files_holding, git_server, is_wanted, origin, scan
from tests.support import commit, git

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\r\nbm90IGEga2V5\r\n-----END OPENSSH PRIVATE KEY-----"


@pytest.fixture
def remote(tmp_path):
    commit(tmp_path / "shop", "--- a.py\nx = 1\n")
    return tmp_path / "shop"


@pytest.fixture
def server(remote):
    with git_server(remote.parent, TOKEN) as server:
        yield server


def test_a_ref_is_a_branch_a_tag_or_a_commit(settings, remote):
    first = git(remote, "rev-parse", "HEAD")
    git(remote, "tag", "-a", "v1", "-m", "One")
    second = commit(remote, "--- b.py\n")
    git(remote, "branch", "release/2")
    git(remote, "branch", "old/main", first)
    third = commit(remote, "--- c.py\n")
    expected = {None: third, "release/2": second, "v1": first, "main": third, first: first, second[:8]: second}
    for ref, head in [*expected.items(), *expected.items()]:
        assert scan(settings, remote.as_uri(), ref).commit == head


@pytest.mark.parametrize(
    ("ref", "message"), [("master", "no branch or tag named master.*: main"), ("abc1234", "no commit abc1234")]
)
def test_a_missing_ref_is_named(settings, remote, ref, message):
    with pytest.raises(SourceError, match=message):
        scan(settings, remote.as_uri(), ref)


def test_a_force_push_and_a_new_default_branch_are_followed(settings, remote):
    commit(remote, "--- b.py\n")
    scan(settings, remote.as_uri())
    git(remote, "reset", "-q", "--hard", "HEAD~")
    rewritten = commit(remote, "--- c.py\n")
    found = scan(settings, remote.as_uri())
    assert (found.commit, list(found.files)) == (rewritten, ["a.py", "c.py"])
    git(remote, "switch", "-q", "-c", "trunk")
    head = commit(remote, "--- d.py\n")
    assert scan(settings, remote.as_uri()).commit == head


def test_an_empty_repository_has_no_files_until_its_first_push(settings, remote, tmp_path):
    bare = tmp_path / "empty.git"
    git(tmp_path, "init", "-q", "--bare", "-b", "master", str(bare))
    assert scan(settings, bare.as_uri()).files == scan(settings, bare).files == {}
    git(remote, "push", "-q", str(bare), "main")
    assert list(scan(settings, bare.as_uri()).files) == ["a.py"]


def test_a_sha256_repository_is_read(settings, tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256", "new")
    head = commit(tmp_path / "new", "--- a.py\n")
    assert scan(settings, (tmp_path / "new").as_uri()).commit == scan(settings, tmp_path / "new").commit == head


def test_history_is_fetched_when_a_revision_needs_it(settings, remote):
    first = git(remote, "rev-parse", "HEAD")
    second = commit(remote, "--- b.py\n")
    git(remote, "branch", "release")
    third = commit(remote, "--- c.py\n")
    scan(settings, remote.as_uri(), "release")
    source, scanner = origin(settings, remote.as_uri(), "release"), Scanner(settings, is_wanted)
    for revision, expected in {"HEAD~1": first, "HEAD": second, "origin/main": third, first[:7]: first}.items():
        assert source.scan_revision(scanner, revision).commit == expected
    with pytest.raises(NotFound):
        source.scan_revision(scanner, "HEAD~9")
    with pytest.raises(InvalidInput):
        source.scan_revision(scanner, "--output=file")


@pytest.mark.parametrize("damage", ["objects lost", "lock left", "config garbled"])
def test_a_damaged_mirror_is_made_again(settings, remote, damage):
    scan(settings, remote.as_uri())
    (mirror,) = settings.home.glob("mirrors/*/*.git")
    if damage == "objects lost":
        shutil.rmtree(mirror / "objects")
    else:
        (mirror / ("shallow.lock" if damage == "lock left" else "config")).write_text("[")
    head = commit(remote, "--- b.py\n")
    assert scan(settings, remote.as_uri()).commit == head


def test_jobs_take_turns_at_a_mirror_until_it_is_deleted(settings, remote):
    with ThreadPoolExecutor(4) as threads:
        commits = set(threads.map(lambda _: scan(settings, remote.as_uri()).commit, range(4)))
    assert commits == {git(remote, "rev-parse", "HEAD")}
    delete_mirror(settings, "sample")
    assert not list(settings.home.glob("mirrors/*/*.git"))


def test_a_token_opens_a_private_repository_and_is_kept_nowhere(settings, server, tmp_path, monkeypatch):
    arguments = tmp_path / "arguments"
    put_on_path(monkeypatch, tmp_path, "git", f"echo \"$@\" >> '{arguments}'\nexec '{shutil.which('git')}' \"$@\"")
    assert list(scan(settings, f"{server.url}/shop", credential=TOKEN).files) == ["a.py"]
    assert list(scan(settings, server.url.replace("//", f"//me:{TOKEN}@") + "/shop/.git").files) == ["a.py"]
    assert server.users == {"x-access-token", "me"}
    assert "fetch" in arguments.read_text()
    assert files_holding(tmp_path, TOKEN) == []


@pytest.mark.parametrize(
    ("path", "token", "message"),
    [
        ("shop", None, "asks for a credential"),
        ("shop", "wrong-token", "refused the credential"),
        ("nothing", TOKEN, "not found"),
        ("moved/shop", TOKEN, "Redirects are not followed"),
        ("shop", KEY, "needs an SSH URL"),
    ],
)
def test_a_refusal_names_its_cause_and_no_secret(settings, server, path, token, message):
    with pytest.raises(SourceError, match=message) as caught:
        scan(settings, f"{server.url}/{path}", credential=token)
    assert token is None or token not in str(caught.value)


def test_a_silent_host_is_given_up_on(settings, server):
    server.stalls = True
    with pytest.raises(SourceError, match="CODEWITNESS_GIT_TIMEOUT"):
        scan(settings.replace(git_timeout=0.3), f"{server.url}/shop")


def test_a_deploy_key_reaches_ssh_in_a_private_file_that_is_then_removed(settings, remote, tmp_path, monkeypatch):
    """This `ssh` notes its key, and runs the remote command here."""
    script = f"""
        echo "$2" > '{tmp_path}/key-path'; cp -p "$2" '{tmp_path}/key'
        for command; do :; done; exec sh -c "$command"
    """
    put_on_path(monkeypatch, tmp_path, "ssh", script)
    assert list(scan(settings, f"git@127.0.0.1:{remote}", credential=KEY).files) == ["a.py"]
    assert (tmp_path / "key").read_bytes() == KEY.replace("\r", "").encode() + b"\n"
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
    assert not os.path.exists((tmp_path / "key-path").read_text().strip())


def put_on_path(monkeypatch, folder, name, script):
    program = folder / "bin" / name
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
