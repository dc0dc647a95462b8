"""What only the embedded store has: folders and processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from codewitness.errors import QueryFailed, QueryTimeout, SnapshotGone, StoreUnavailable
from codewitness.stores.graph.arcadedb.store import MAX_COMBINED_DATABASES, ArcadeStore
from tests.indexing.test_packing import FILES, link
from tests.stores.graph.helpers import chain, names_in, read
from tests.support import ROOT, eventually

ENDLESS = """RETURN reduce(a = 0, x IN range(1, 99999) | a + reduce(b = 0, y IN range(1, 99999) | b + (x + y) % 2))
    AS n"""

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def store(settings):
    store = ArcadeStore(settings)
    yield store
    store.close()


def test_an_expected_write_uses_its_copy_and_an_unused_copy_is_pruned(store, settings):
    def folders():
        return {path.name for path in settings.home.glob("graphs/shop-*/*")}

    first = store.write(chain("shop", "a", "b"), live=None, fence=1)
    store.expect_write(live=first, fence=2)
    assert len(folders()) == 2
    second = store.write(chain("shop", "a", "c"), live=first, fence=2)
    assert folders() == {first.location, second.location}
    assert (names_in(store, first), names_in(store, second)) == (["a", "b"], ["a", "c"])
    store.expect_write(live=second, fence=3)
    third = store.write(chain("shop", *map(str, range(100))), live=second, fence=3)
    store.prune("shop", [third])
    assert folders() == {third.location}


def test_a_load_goes_on_from_the_expected_pieces_only_if_they_are_its_own(store, settings):
    graph, other = link(FILES).packed, link({"other.py": "def other(): ...\n"}).packed
    for fence, expected in enumerate((graph, other), 1):
        store.expect_pieces("shop", expected.pieces, fence=fence)
        [begun] = settings.home.glob(f"graphs/shop-*/{fence}-*")
        written = store.write(graph, live=None, fence=fence)
        assert (written.location == begun.name) == (expected is graph)
        assert list(store.load(written).export()) == list(graph.unpacked().export())


@pytest.mark.parametrize("damaged", [None, "spare/database/Function_0.*", "spare/stamp.json", "patch-from-*"])
def test_an_update_starts_from_the_graph_before_the_last_unless_that_is_damaged(store, settings, damaged):
    def inode(folder):
        return next(folder.glob("database/Function_0.*")).stat().st_ino

    first = store.write(chain("shop", "a", "b"), live=None, fence=1)
    assert names_in(store, first) == ["a", "b"]
    second = store.write(chain("shop", "a", "c"), live=first, fence=2)
    store.prune("shop", [second])
    [folder] = snapshot_folders(settings)
    assert not store.has(first)
    # The link keeps the number from going to another file.
    os.link(next(folder.glob("spare/database/Function_0.*")), settings.home / "kept")
    for file in folder.glob(damaged) if damaged else ():
        file.write_bytes(bytes(file.stat().st_size))
    store.expect_write(live=second, fence=3)
    third = store.write(chain("shop", "c", "d"), live=second, fence=3)
    assert (inode(folder.with_name(third.location)) == (settings.home / "kept").stat().st_ino) == (damaged is None)
    assert list(store.load(third).export()) == list(chain("shop", "c", "d").export())
    assert names_in(store, second) == ["a", "c"]


def test_a_graph_that_is_loaded_afresh_keeps_nothing_of_the_earlier_ones(store, settings):
    first = store.write(chain("shop", "a"), live=None, fence=1)
    store.prune("shop", [store.write(chain("shop", "b"), live=first, fence=2)])
    store.prune("shop", [store.write(chain("shop", "b"), live=None, fence=3)])
    assert len(list(settings.home.glob("graphs/**/database"))) == 1


def python(code, home, **options):
    """Run `code` in another process, with a store on the same home."""
    preamble = """import os, sys
from codewitness import Settings
from codewitness.graph.model import GraphRef
from codewitness.stores.graph.arcadedb.store import ArcadeStore
from tests.stores.graph.helpers import *
"""
    command = [sys.executable, "-c", preamble + code.replace("STORE", "ArcadeStore(Settings.load(home=sys.argv[1]))")]
    return subprocess.Popen([*command, home], cwd=ROOT, stdout=subprocess.PIPE, text=True, **options)


def children(pid):
    return [
        int(child) for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]


def has_ended(pid):
    try:
        return "\nState:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def snapshot_folders(settings):
    return sorted(path.parent for path in settings.home.glob("graphs/*/*/database"))


def test_a_query_that_the_engine_cannot_interrupt_is_killed(store):
    ref = store.write(chain("shop", "a"), live=None, fence=1)
    with pytest.raises(QueryTimeout):
        read(store, [ref], ENDLESS, timeout=0.2)
    assert names_in(store, ref) == ["a"]


def test_a_query_that_runs_out_of_memory_fails_alone(settings):
    store = ArcadeStore(settings.replace(graph_memory_mb=96))
    ref = store.write(chain("shop", "a"), live=None, fence=1)
    with pytest.raises(QueryFailed, match="CODEWITNESS_GRAPH_MEMORY_MB"):
        read(store, [ref], "RETURN size(reduce(text = 'x', n IN range(1, 29) | text + text)) AS n")
    assert names_in(store, ref) == ["a"]
    store.close()


@needs_proc
def test_a_busy_engine_process_dies_with_its_parent(store, settings):
    ref = store.write(chain("shop", "a"), live=None, fence=1)
    code = f"store = STORE; print(names_in(store, {ref}), flush=True); read(store, [{ref}], {ENDLESS!r})"
    with python(code, settings.home) as parent:
        parent.stdout.readline()
        [engine] = children(parent.pid)
        eventually(lambda: "\nState:\tR" in Path(f"/proc/{engine}/status").read_text())
        parent.kill()
    assert eventually(lambda: has_ended(engine))


@needs_proc
def test_an_engine_process_that_died_is_replaced_and_close_ends_the_rest(store):
    others = set(children(os.getpid()))
    ref = store.write(chain("shop", "a"), live=None, fence=1)
    [engine] = set(children(os.getpid())) - others
    os.kill(engine, 9)
    assert names_in(store, ref) == ["a"]
    store.close()
    assert set(children(os.getpid())) <= others


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_store_survives_a_fork(settings):
    code = """store = STORE
ref = store.write(chain("shop", "a"), live=None, fence=1)
child = os.fork()
if child:
    os.waitpid(child, 0)
print(names_in(store, ref), flush=True)
store.close()"""
    assert python(code, settings.home).communicate()[0] == "['a']\n['a']\n"


def test_processes_share_one_home(store, settings):
    refs = [store.write(chain(name, name), live=None, fence=1) for name in "ab"]
    assert names_in(store, refs[0]) == ["a"]
    code = f"store = STORE; print(names_in(store, {refs[0]}), names_in(store, *{refs}))"
    others = [python(code, settings.home) for _ in range(2)]
    assert names_in(store, *refs) == ["a", "b"]
    assert [other.communicate()[0] for other in others] == ["['a'] ['a', 'b']\n"] * 2


def test_code_in_the_working_directory_is_never_imported(store, tmp_path, monkeypatch):
    (tmp_path / "msgspec.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    assert store.ping().startswith("ArcadeDB")


def test_a_home_may_have_any_name_and_may_move(settings, tmp_path):
    first, second = (ArcadeStore(settings.replace(home=tmp_path / name)) for name in ("my dätä 100% ${x}", "moved"))
    ref = first.write(chain("shop", "a"), live=None, fence=1)
    assert names_in(first, ref) == ["a"]
    first.close()
    shutil.move(tmp_path / "my dätä 100% ${x}", tmp_path / "moved")
    assert names_in(second, ref) == ["a"]
    second.close()


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("stamp.json", lambda data: data.replace(b'"format":', b'"format":9')),
        ("stamp.json", lambda data: data[:10]),
        ("database/Function_0.*", lambda data: data[:100]),
        ("database/Function_0.*", lambda data: bytes(len(data))),
        ("database/schema*.json", lambda data: b"?" * len(data)),
    ],
)
def test_a_damaged_or_outdated_folder_is_gone_and_is_written_afresh(store, settings, pattern, damage):
    ref = store.write(chain("shop", "a"), live=None, fence=1)
    for file in snapshot_folders(settings)[0].glob(pattern):
        file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(SnapshotGone):
        names_in(store, ref)
    assert not store.has(ref)
    assert names_in(store, store.write(chain("shop", "a"), live=ref, fence=2)) == ["a"]


def test_an_update_does_not_depend_on_a_sound_live_folder(store, settings):
    live = store.write(chain("shop", "a"), live=None, fence=1)
    for file in snapshot_folders(settings)[0].glob("database/schema*.json"):
        file.write_bytes(b"?" * file.stat().st_size)
    assert names_in(store, store.write(chain("shop", "a", "b"), live=live, fence=2)) == ["a", "b"]


def test_prune_frees_old_abandoned_and_combined_folders(store, settings):
    old, other = (store.write(chain(name, "a"), live=None, fence=1) for name in ("shop", "other"))
    names_in(store, old, other)
    aside = store.write_aside(chain("shop", "a"))
    os.utime(next(settings.home.glob(f"graphs/*/{aside.location}")), (0, 0))
    new = store.write(chain("shop", "b"), live=old, fence=2)
    store.prune("shop", [new])
    assert {folder.name for folder in snapshot_folders(settings)} == {new.location, other.location}


def test_only_the_latest_combined_databases_are_kept(store, settings):
    base = store.write(chain("base", "a"), live=None, fence=1)
    refs = [store.write(chain("other", "b"), live=None, fence=1)]
    for _ in range(MAX_COMBINED_DATABASES):
        refs.append(store.write(chain("other", "b"), live=refs[-1], fence=1))
    for ref in [*refs, refs[0]]:
        assert names_in(store, base, ref) == ["a", "b"]
    assert len(list(settings.home.glob("graphs/combined/*"))) == MAX_COMBINED_DATABASES


def test_a_home_that_cannot_be_written_is_named(store, settings):
    settings.home.write_text("a file")
    with pytest.raises(StoreUnavailable, match="cannot be written under"):
        store.write(chain("shop", "a"), live=None, fence=1)


def test_a_missing_engine_points_to_neo4j(settings):
    process = python("sys.modules['arcadedb'] = None; STORE", settings.home, stderr=subprocess.STDOUT)
    assert "Set CODEWITNESS_GRAPH_URL to a Neo4j server" in process.communicate()[0]
