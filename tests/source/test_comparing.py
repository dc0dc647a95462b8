import os

import pytest

from codewitness.errors import SourceError
from codewitness.source.comparing import History, Span, compare
from codewitness.source.git import Git
from tests.support import commit, git, write_tree


def changes(folder, base="main"):
    compared = compare(History(Git(folder, 60)), Span(base, "", True, True), lambda path: False)
    return {path: changed.change for path, changed in compared.files.items()}


def test_the_working_tree_is_compared_without_running_a_filter(tmp_path):
    commit(tmp_path, "--- same.txt\na\n--- edited.txt\na\n--- gone.txt\n--- .gitignore\nbuild/\n")
    (tmp_path / "same.txt").write_bytes(b"a\r\n")
    (tmp_path / "gone.txt").unlink()
    write_tree(
        tmp_path,
        "--- edited.txt\nb\n--- new é.txt\nc\n--- output.txt\n--- build/out.txt\n",
    )
    (tmp_path / ".git/info/attributes").write_text("* filter=mark\n")
    git(tmp_path, "config", "filter.mark.clean", "touch marked; cat")
    assert changes(tmp_path) == {"edited.txt": "altered", "gone.txt": "removed", "new é.txt": "added"}
    assert not (tmp_path / "marked").exists()


def test_an_edit_that_keeps_a_files_size_and_date_is_seen(tmp_path):
    commit(tmp_path, "--- same.txt\na\n--- edited.txt\na\n")
    for file in tmp_path.glob("*.txt"):
        os.utime(file, (1, 1))
    git(tmp_path, "update-index", "--refresh")
    (tmp_path / "edited.txt").write_text("b\n")
    os.utime(tmp_path / "edited.txt", (1, 1))
    assert changes(tmp_path) == {"edited.txt": "altered"}


def test_a_shallow_clone_that_has_the_base_but_not_the_merge_base_says_how_to_fetch_it(tmp_path):
    folder = tmp_path / "whole"
    commit(folder, "--- a.txt\n")
    git(folder, "branch", "work")
    commit(folder, "--- b.txt\n")
    git(folder, "checkout", "-q", "work")
    commit(folder, "--- c.txt\n")
    git(folder, "checkout", "-q", "main")
    git(tmp_path, "clone", "-q", "--depth=1", "--branch=work", "--no-single-branch", folder.as_uri(), "shallow")
    with pytest.raises(SourceError, match=r"no merge base.*git fetch --unshallow"):
        changes(tmp_path / "shallow")
    git(tmp_path / "shallow", "fetch", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*")
    assert changes(tmp_path / "shallow", base=None) == {"c.txt": "added"}


def test_changes_outside_a_projects_folder_are_admitted_but_not_named(tmp_path):
    commit(tmp_path, "--- apps/shop/a.txt\n--- uv.lock\n")
    write_tree(tmp_path, "--- apps/shop/a.txt\nb\n--- uv.lock\nc\n")
    assert changes(tmp_path / "apps" / "shop") == {"a.txt": "altered", "..": "altered"}
