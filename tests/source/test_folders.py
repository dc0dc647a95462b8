import os
import tempfile
import time
from pathlib import Path

import pytest

from codewitness.errors import SourceError
from codewitness.source.scanning import Scanner
from tests.source.helpers import is_wanted, kinds, scan, touch
from tests.support import commit, eventually, git

BUNDLE = "".join(f"function n{n}(e){{return n{n + 1}(e)+1}}" for n in range(100))


@pytest.fixture
def root(tmp_path):
    return touch(tmp_path / "code", "a.py")


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("web/node_modules", ["web/node_modules/left/index.js"]),
        ("tools", ["tools/pyvenv.cfg", "tools/bin/activate_this.py"]),
        ("vendor", ["vendor/lib.js"]),
        ("api/vendor", ["api/go.mod", "api/vendor/pkg/errors.go"]),
        ("app/static/js/vendor", ["app/static/js/vendor/widget.js"]),
        ("lib/_vendor", ["lib/_vendor/__init__.py"]),
        ("target", ["target/CACHEDIR.TAG", "target/out.js"]),
    ],
)
def test_vendored_folders_are_reported_and_can_be_included(settings, root, folder, files):
    found = scan(settings, touch(root, *files))
    assert (list(found.files), kinds(found.skipped)) == (["a.py"], {folder: "vendored"})
    assert files[-1] in scan(settings.replace(include_vendored=True), root).files


def test_real_source_is_not_taken_for_vendored(settings, root):
    own = ["vendor/__init__.py", "src/com/shop/vendor/Vendor.java", "ui/vendor/list.ts", "venv/__init__.py"]
    own += ["env/settings.py", "build/plan.py", "dist/normal.py", "target/aim.go", ".github/release.py", "admin.js"]
    assert set(scan(settings, touch(root, *own)).files) == {"a.py", *own}


def test_minified_scripts_are_known_by_name_or_content(settings, root):
    touch(root, "lib.min.js")
    (root / "bundle.js").write_text("/* licence */\n" + BUNDLE)
    (root / "logo.js").write_text(f"export const logo = '{'QUJD' * 2000}';\n")
    found = scan(settings, root)
    assert list(found.files) == ["a.py", "logo.js"]
    assert kinds(found.skipped) == {"lib.min.js": "minified", "bundle.js": "minified"}
    assert len(scan(settings.replace(include_vendored=True), root).files) == 4


def test_a_folder_and_its_commit_skip_the_same_files(settings, root, tmp_path):
    outside = touch(tmp_path / "outside", "secret.py")
    (root / "link.py").symlink_to(outside / "secret.py")
    (root / "linked").symlink_to(outside)
    (root / "loop").symlink_to(".")
    (root / "big.py").write_text("x = 1\n" * 200)
    (root / "clip.ts").write_bytes(bytes(range(256)))
    (root / "german.ts").write_text('<?xml version="1.0"?>\n<TS/>')
    (root / "model.py").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n")
    commit(touch(root / "part", "inner.py"), "")
    head = commit(root, "")
    for source in (root, root.as_uri()):
        found = scan(settings.replace(max_file_bytes=1000), source)
        assert (list(found.files), found.commit) == (["a.py"], head)
        assert kinds(found.skipped) == {
            **dict.fromkeys(["link.py", "linked", "loop"], "symbolic link"),
            "big.py": "too large",
            "clip.ts": "binary",
            "german.ts": "not source",
            "model.py": "Git LFS pointer",
            "part": "submodule",
        }


def test_a_pipe_is_reported_and_not_opened(settings, root):
    os.mkfifo(root / "pipe.py")
    os.mkfifo(root / ".gitignore")
    assert kinds(scan(settings, root).skipped) == {"pipe.py": "special file"}


def test_unreadable_files_and_folders_are_reported(settings):
    user = os.geteuid()
    # Root reads everything, so it gives way to a user who cannot enter pytest's folder.
    os.seteuid(user or 65534)
    try:
        with tempfile.TemporaryDirectory() as folder:
            root = touch(Path(folder), "a.py", "b.py", "closed/c.py")
            for name in ("b.py", "closed"):
                (root / name).chmod(0)
            found = scan(settings, root)
    finally:
        os.seteuid(user)
    assert (list(found.files), kinds(found.skipped)) == (["a.py"], {"b.py": "unreadable", "closed": "unreadable"})


def test_odd_names_are_kept(settings, root):
    names = ["two words.py", "new\nline.py", 'quo"te\t.py', "-dash.py", "größe/表.py", "back\\slash.py", "x.py/y.py"]
    touch(root, *names, os.fsdecode(b"caf\xe9/\xff.py"))
    head = commit(root, "")
    for source in (root, root.as_uri()):
        found = scan(settings, source)
        assert (set(found.files), found.commit) == ({"a.py", r"caf\xe9/\xff.py", *names}, head)


def test_clones_count_in_a_plain_folder_but_not_inside_a_repository(settings, root):
    commit(root / "clone", "--- b.py\n")
    assert list(scan(settings, root).files) == ["a.py", "clone/b.py"]
    git(root, "init", "-q")
    assert kinds(scan(settings, root).skipped) == {"clone": "another git repository"}


def test_the_data_folder_is_never_indexed(settings, root):
    touch(root, "state/cached.py")
    assert list(scan(settings.replace(home=root / "state"), root).files) == ["a.py"]
    with pytest.raises(SourceError, match="own data folder"):
        scan(settings.replace(home=root), root)


@pytest.mark.parametrize(("name", "problem"), [("missing", "does not exist"), ("a.py", "is not a folder")])
def test_a_bad_path_is_named(settings, root, name, problem):
    with pytest.raises(SourceError, match=f"{name} {problem}"):
        scan(settings, root / name)


def test_the_commit_is_head_only_while_the_indexed_files_are_its_own(settings, root):
    plain = scan(settings, root).commit
    head = commit(root, "")
    assert plain.startswith("content-")
    (root / "notes.txt").write_text("not indexed")
    (root / "a.py").write_bytes(b"x = 1\r\n")
    assert scan(settings, root).commit == head
    names = {head, plain, scan(settings, touch(root, "new.py")).commit}
    (root / "a.py").unlink()
    names.add(scan(settings, root).commit)
    (root / "new.py").unlink()
    git(root, "update-index", "--assume-unchanged", "a.py")
    (root / "a.py").write_text("x = 2\n")
    names.add(scan(settings, root).commit)
    assert len(names) == 5


def test_a_ref_reads_that_revision_of_a_local_or_bare_repository(settings, root, tmp_path):
    first = commit(root, "")
    git(root, "tag", "-a", "v1", "-m", "One")
    second = commit(root, "--- b.py\n")
    git(root, "clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    found = scan(settings, touch(root, "dirty.py"), "v1")
    assert (found.commit, list(found.files)) == (first, ["a.py"])
    assert scan(settings, tmp_path / "bare.git").commit == second
    with pytest.raises(SourceError, match="no branch, tag or commit named v2"):
        scan(settings, root, "v2")
    with pytest.raises(SourceError, match="not a git repository"):
        scan(settings, touch(tmp_path / "plain", "a.py"), "main")


def test_no_command_in_a_repositorys_config_is_run(settings, root, tmp_path):
    head = commit(root, "--- .gitattributes\n*.py filter=mark diff=mark\n")
    script, mark = tmp_path / "mark.sh", tmp_path / "ran"
    script.write_text(f"#!/bin/sh\ntouch '{mark}'\n")
    script.chmod(0o700)
    for key in ("core.fsmonitor", "filter.mark.clean", "filter.mark.smudge", "diff.mark.textconv", "core.pager"):
        git(root, "config", key, str(script))
    touch(root, "a.py")
    assert {scan(settings, root).commit, scan(settings, root, "main").commit} == {head}
    assert not mark.exists()
    git(root, "status")
    assert mark.exists()


def test_the_variables_of_a_git_hook_do_not_redirect_git(settings, root, tmp_path, monkeypatch):
    head = commit(root, "")
    commit(tmp_path / "other", "--- b.py\n")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    assert scan(settings, root).commit == head


def test_only_settled_and_untouched_files_are_taken_from_an_earlier_scan(settings, root):
    def rescan(earlier, progress=lambda done, total: None):
        return Scanner(settings, is_wanted, earlier.memory, set(earlier.files.values()), progress).scan_folder(root)

    def is_read_again():
        read = []
        assert not rescan(scan(settings, root), lambda done, total: read.append(done)).texts
        return bool(read)

    os.utime(root / "a.py", (time.time() + 60,) * 2)
    assert is_read_again()
    os.utime(root / "a.py", (0, 0))
    eventually(lambda: not is_read_again())
    settled = scan(settings, root)
    (root / "a.py").write_text("x = 2\n")
    os.utime(root / "a.py", (0, 0))
    assert list(rescan(settled).texts.values()) == ["x = 2\n"]
