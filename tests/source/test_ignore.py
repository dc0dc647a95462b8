import random

import pytest

from codewitness.source.ignore import IgnoreRules
from codewitness.source.scanning import Scanner
from tests.source.helpers import scan, touch
from tests.support import commit, git, write_tree

NAMES = ["a", "b", "ab", "a.py", "b.py", "B", "a b", "a ", "#a", "!a", "[a]", "é", "-", "*", "1", "]", "\\"]
GLOBS = [
    *NAMES,
    *["*", "*", "**", "**", "***", "?", "??", "a*", "*b", "*.py", "*a*", "b**b", "**a", "*.*y"],
    *["[ab]", "[!a]", "[^b]*", "[a-c]", "[c-a]", "[]]", "[!]]", "[a-]", "[a", "[[:upper:]]", "[[:digit:]a]"],
    *["[[:odd:]]", r"[\]]", r"\#a", r"\!a", r"a\ ", r"\*", r"\[a]", "\\\\", "[--1]", "[a/b]", "[!]"],
]


def random_rules(rng):
    lines = [
        rng.choice(["", "", "!"])
        + rng.choice(["", "", "", "/"])
        + "/".join(rng.choices(GLOBS, k=rng.choice([1, 1, 1, 2, 2, 3, 4])))
        + rng.choice(["", "", "", "/", "  ", "\t"])
        for _ in range(rng.randint(1, 8))
    ]
    return (rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n"]).join(lines) + rng.choice(["", "\n", "\r"])).encode()


def plant(rng, folder, depth):
    """Fill a folder at random, and return it with those under it."""
    folder.mkdir()
    folders = [folder]
    for name in rng.sample(NAMES, 9):
        if depth and rng.random() < 0.35:
            folders += plant(rng, folder / name, depth - 1)
        else:
            (folder / name).touch()
    return folders


def check_against_git(settings, root, seed, rounds):
    rng = random.Random(seed)
    folders = plant(rng, root, 3)
    git(root, "init", "-q")
    (root / ".git/info").mkdir(exist_ok=True)
    for _ in range(rounds):
        files = [root / ".git/info/exclude", *(each / ".gitignore" for each in {root, *rng.choices(folders, k=3)})]
        rules = {file: random_rules(rng) for file in sorted(files)}
        for file, content in rules.items():
            file.write_bytes(content)
        listed = git(root, "-c", "core.excludesFile=", "ls-files", "-z", "-t", "--others", "--exclude-standard")
        expected = {line.removeprefix("? ") for line in listed.split("\0")[:-1]}
        assert set(Scanner(settings, lambda path: True).scan_folder(root).files) == expected, rules
        for file in files:
            file.unlink()


@pytest.mark.parametrize("seed", range(4))
def test_random_rules_choose_the_same_files_as_git(settings, tmp_path, seed):
    check_against_git(settings, tmp_path / "tree", seed, rounds=15)


def test_a_glob_with_many_stars_does_not_hang():
    rules = IgnoreRules().extended(b"", b"*a" * 40 + b"b\n" + b"**/a/" * 40 + b"b\n")
    assert rules.ignores(b"a/" * 100 + b"a" * 200, is_folder=False) is None


def test_a_folder_without_git_honours_gitignore(settings, tmp_path):
    root = write_tree(tmp_path / "code", "--- .gitignore\nout/\n*_old.py\n--- lib/.gitignore\n!keep_old.py\n")
    touch(root, "a.py", "a_old.py", "out/b.py", "lib/keep_old.py", "lib/c_old.py")
    assert list(scan(settings, root).files) == ["a.py", "lib/keep_old.py"]


def test_a_tracked_file_is_not_ignored(settings, tmp_path):
    root = touch(tmp_path / "code", "out/tracked.py")
    commit(root, "")
    head = commit(root, "--- .gitignore\nout/\n")
    found = scan(settings, touch(root, "out/untracked.py"))
    assert (list(found.files), found.commit) == (["out/tracked.py"], head)


def test_part_of_a_repository_obeys_the_rules_above_it(settings, tmp_path):
    root = touch(tmp_path / "code", "apps/shop/a.py", "other.py")
    head = commit(root, "--- .gitignore\n/apps/shop/out\ndownloads\n")
    touch(root, "apps/shop/out/b.py", "downloads/lib/c.py", "dirty.py")
    part = scan(settings, root / "apps/shop")
    assert (list(part.files), part.commit) == (["a.py"], head)
    assert list(scan(settings, root / "downloads").files) == ["lib/c.py"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_our_own_ignore_file_drops_tracked_files_and_brings_back_vendored_ones(settings, tmp_path, encoding):
    root = touch(tmp_path / "code", "a.py", "docs/conf.py", "vendor/lib.py", "kept.min.js")
    (root / ".codewitnessignore").write_text("docs/\r\n!vendor/\r\n!kept.min.js\r\n", encoding=encoding)
    commit(root, "")
    for source in (root, root.as_uri()):
        assert list(scan(settings, source).files) == ["a.py", "kept.min.js", "vendor/lib.py"]


@pytest.fixture
def global_config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    return tmp_path / "gitconfig"


@pytest.mark.parametrize("place", ["xdg/git/ignore", "linked"])
def test_the_global_ignore_file_counts(settings, tmp_path, global_config, place):
    write_tree(tmp_path, "--- dotfiles/ignore\nlocal.py\n--- xdg/git/config\n")
    (tmp_path / place).symlink_to(tmp_path / "dotfiles/ignore")
    if place == "linked":
        global_config.write_text(f"[core]\nexcludesFile = {tmp_path / place}\n")
    commit(tmp_path / "all/code", "--- a.py\n")
    root = touch(tmp_path / "all/code", "local.py")
    assert list(scan(settings, root).files) == ["a.py"]
    assert list(scan(settings, root.parent).files) == ["code/a.py"]


@pytest.mark.parametrize("folder", ["new", "build"])
def test_an_untracked_folder_obeys_the_rules_above_it(settings, tmp_path, folder):
    commit(tmp_path / "code", "--- .gitignore\nlocal.py\nbuild/\n")
    assert list(scan(settings, touch(tmp_path / "code" / folder, "a.py", "local.py")).files) == ["a.py"]


def test_a_repository_that_ignores_everything_does_not_empty_a_folder_under_it(settings, tmp_path):
    commit(tmp_path / "dotfiles", "--- .gitignore\n*\n")
    assert list(scan(settings, touch(tmp_path / "dotfiles/code", "a.py")).files) == ["a.py"]


def test_an_ignored_folder_gives_only_its_tracked_files(settings, tmp_path):
    commit(tmp_path / "code", "--- out/tracked.py\n")
    commit(tmp_path / "code", "--- .gitignore\nout/\n")
    assert list(scan(settings, touch(tmp_path / "code/out", "untracked.py")).files) == ["tracked.py"]


def test_the_exclude_file_counts_in_a_linked_work_tree_and_where_git_refuses_the_repository(settings, tmp_path):
    root = tmp_path / "code"
    commit(root, "--- a.py\n")
    write_tree(root, "--- .git/info/exclude\nlocal.py\n")
    git(root, "worktree", "add", "-q", str(tmp_path / "linked"))
    assert list(scan(settings, touch(tmp_path / "linked", "local.py")).files) == ["a.py"]
    git(root, "config", "core.repositoryFormatVersion", "99")
    assert list(scan(settings, touch(root, "local.py")).files) == ["a.py"]


def test_case_is_ignored_where_git_ignores_it(settings, tmp_path):
    commit(tmp_path / "code", "--- a.py\n--- .gitignore\nlocal.py\n")
    git(tmp_path / "code", "config", "core.ignoreCase", "true")
    assert list(scan(settings, touch(tmp_path / "code", "Local.py")).files) == ["a.py"]


def test_an_ignore_file_that_is_too_large_to_read_lets_no_untracked_file_in(settings, tmp_path):
    commit(tmp_path / "code", "--- lib/a.py\n")
    root = touch(tmp_path / "code", "lib/local.py")
    (root / "lib/.gitignore").write_text("#" * 1_000_000 + "\nlocal.py\n")
    found = scan(settings, root)
    assert (list(found.files), list(found.skipped)) == (["lib/a.py"], ["lib/.gitignore"])
