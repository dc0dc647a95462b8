import random
import shutil

import pytest

from codewitness import Codewitness
from codewitness.errors import NotFound
from codewitness.graph.adjacency import encode_adjacency
from codewitness.graph.packing import Packed
from codewitness.indexing import history
from codewitness.records import projects, snapshots, tables
from tests.indexing.helpers import CAKE, count, exported, fresh_export, live, nodes
from tests.source.helpers import TOKEN, files_holding, git_server
from tests.support import commit, git, write_tree

MODULES = ["oven", "bread", "shop/__init__", "shop/till", "shop/shelf", "tests/test_till", "vendor/lib"]
NAMES = ["heat", "bake", "sell", "Tray", "Tin"]


def graph_at(backends, project, revision):
    sources = history.sources_at(backends, project, revision)
    return sources.commit, history.graph_from(backends, sources).unpacked(), sources.read


def has_adjacency_of_its_graph(witness):
    graph = witness.backends.graph.load(live(witness).graph)
    return snapshots.attachment(witness.backends.db, live(witness), "adjacency") == encode_adjacency(
        Packed.of(graph), ()
    )


def random_module(rng):
    def piece():
        name, other, third = rng.sample(NAMES, 3)
        module = rng.choice(MODULES).removesuffix("/__init__").replace("/", ".")
        return rng.choice(
            [
                f"from {module} import {name}\n",
                f"from {module} import *\n",
                f"import {module}\n{module}.{name}()\n",
                f"def {name}(item: {other}):\n    item.{third}()\n    return {other}()\n",
                f"class {name}({other}):\n    def {third}(self):\n        return super().{third}()\n",
                f"{name} = {other}()\n",
                "def broken(:\n",
                "\n",
            ]
        )

    return "".join(piece() for _ in range(rng.randint(0, 6)))


def random_change(rng, history):
    files = dict(history[-1])
    old, new = rng.choice(sorted(files) or ["oven.py"]), rng.choice(MODULES) + ".py"
    match rng.choice(
        ["write", "write", "prepend", "prepend", "extend", "extend", "rename", "copy", "delete", "undo", "ignore"]
    ):
        case "write":
            files[new] = random_module(rng)
        case "extend":
            files[old] = files.get(old, "") + f"def extra():\n    return {rng.choice(NAMES)}()\n"
        case "prepend":
            files[old] = random_module(rng) + files.get(old, "")
        case "rename":
            files[new] = files.pop(old, "")
        case "copy":
            files[new] = files.get(old, "")
        case "delete":
            files.pop(old, None)
        case "undo":
            return rng.choice(history)
        case "ignore":
            files[".codewitnessignore"] = rng.choice(["shop/", "!vendor", "oven.py", ""])
    return files


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_an_update_equals_a_fresh_index(stack, tmp_path, seed):
    rng, root = random.Random(seed), tmp_path / "bakery"
    history = [{f"{module}.py": random_module(rng) for module in MODULES}]
    for step in range(25 if seed else 10):
        before, after = history[-1], random_change(rng, history)
        for path in before.keys() - after.keys():
            (root / path).unlink(missing_ok=True)
        write_tree(root, "".join(f"--- {path}\n{text}\n" for path, text in after.items()))
        history.append(after)
        stack.index(root)
        assert exported(stack) == fresh_export(stack.settings, root, tmp_path / f"fresh{step}"), step
        assert has_adjacency_of_its_graph(stack), step


def test_a_method_that_moves_between_files_is_patched_into_its_type(witness, tmp_path):
    root = write_tree(tmp_path / "bakery", "--- oven.go\npackage oven\ntype Oven struct{}\n")
    for path, name in [("a.go", "Heat"), ("b.go", "Cool"), ("a.go", "Bake")]:
        witness.index(write_tree(root, f"--- {path}\npackage oven\nfunc (o Oven) {name}() {{}}\n"))
    assert exported(witness) == fresh_export(witness.settings, root, tmp_path / "fresh")


def test_a_run_does_only_what_changed(witness, root):
    first = witness.index(root)
    assert (first.files, first.parsed, first.symbols, first.calls.bound) == (2, 2, 2, 1)
    assert (first.commit, first.previous_commit) == (git(root, "rev-parse", "HEAD"), None)
    snapshot, again = live(witness), witness.index(root)
    assert has_adjacency_of_its_graph(witness)
    assert (again.unchanged, again.files, again.parsed, live(witness)) == (True, 2, 0, snapshot)

    edited = witness.index(write_tree(root, CAKE))
    assert (edited.unchanged, edited.files, edited.parsed, edited.previous_commit) == (False, 3, 1, first.commit)
    (root / "cake.py").unlink()
    assert witness.index(root).commit == first.commit
    head = commit(root, CAKE)
    assert (witness.index(root).parsed, nodes(witness, "Project")["bakery"]["commit"]) == (0, head)
    assert witness.index(root, project="twin").parsed == 0


def test_a_newly_skipped_file_is_reported_without_a_new_snapshot(witness, root):
    witness.index(root)
    (root / "link.py").symlink_to("oven.py")
    summary = witness.index(root)
    assert (summary.unchanged, [each.path for each in summary.skipped]) == (True, ["link.py"])
    assert live(witness).summary["skipped"][0]["path"] == "link.py"


def test_a_file_that_timed_out_is_tried_again_with_a_longer_timeout(witness, root):
    (root / "long.py").write_text("def f(): ...\n" * 500)
    with Codewitness(witness.settings, parse_timeout=1e-9) as hasty:
        assert "long.py" in [each.path for each in hasty.index(root).skipped]
    assert witness.index(root).skipped == []


def test_a_url_gives_the_graph_of_its_folder_and_is_not_fetched_twice(witness, root, tmp_path):
    commit(root, "--- vendor/lib.py\ndef borrowed(): ...\n")
    with git_server(tmp_path, TOKEN) as server:
        url = f"{server.url}/bakery"
        witness.index(url, token=TOKEN)
        assert exported(witness) == fresh_export(witness.settings, root, tmp_path / "fresh")
        shutil.rmtree(witness.settings.home / "mirrors")
        server.requests.clear()
        assert witness.index(url).unchanged
        assert not any(b"command=fetch" in body for _, body in server.requests)
        head = commit(root, CAKE)
        pushed = witness.index(url)
        assert (pushed.commit, pushed.parsed) == (head, 1)
        with Codewitness(witness.settings, include_vendored=True) as wider:
            assert wider.index(url).files == pushed.files + 1
    assert files_holding(witness.settings.home, TOKEN) == []


def test_a_snapshot_keeps_what_answers_need_and_no_secret(witness, root):
    more = "--- .codewitness.md\nNotes\n--- logo.png\n--- .env\nKEY=sesame\n--- app.ini\nlogin = sesame\n"
    witness.index(write_tree(root, more))
    stored = snapshots.files(witness.backends.db, live(witness).id)
    assert set(stored) == {".codewitness.md", ".env", "app.ini", "bread.py", "oven.py", "pyproject.toml"}
    assert not any("sesame" in text for _, text in snapshots.texts(witness.backends.db, set(stored.values())))


def test_a_snapshot_that_a_record_names_outlives_its_source(stack, root):
    first = stack.index(root).commit
    before = exported(stack)
    stack.cypher("MATCH (f:Function) RETURN f.name")
    for degrees in (180, 220):
        stack.index(write_tree(root, f"--- oven.py\ndef heat():\n    return {degrees}\n"))
    assert (count(stack, tables.snapshots), count(stack, tables.blobs)) == (2, 4)
    shutil.rmtree(root)
    commit_id, graph, read = graph_at(stack.backends, projects.find(stack.backends.db, "bakery"), first[:12])
    assert (commit_id, b"".join(graph.export())) == (first, before)
    assert "200" in read("oven.py")


@pytest.mark.parametrize("as_source", [str, lambda root: root.as_uri()], ids=["folder", "url"])
def test_any_revision_has_a_graph(witness, root, tmp_path, as_source):
    first, before = git(root, "rev-parse", "HEAD"), fresh_export(witness.settings, root, tmp_path / "fresh")
    commit(root, CAKE)
    witness.index(as_source(root))
    project = projects.find(witness.backends.db, "bakery")
    commit_id, graph, read = graph_at(witness.backends, project, "main~1")
    assert (commit_id, b"".join(graph.export())) == (first, before)
    with pytest.raises(NotFound, match="not an indexed file"):
        read("cake.py")
    with pytest.raises(NotFound, match="nowhere"):
        graph_at(witness.backends, project, "nowhere")


def test_an_empty_repository_says_so(witness, tmp_path):
    git(tmp_path, "init", "-q", "bakery")
    for source in (tmp_path / "bakery", (tmp_path / "bakery").as_uri()):
        summary = witness.index(source, project="bakery", repoint=True)
        assert summary.files == 0
        assert "bakery is empty" in summary.warnings[0]


def test_a_malformed_manifest_is_named_with_its_line(witness, root):
    write_tree(root, '--- web/package.json\n{\n"name": "web",\n}\n--- web/tsconfig.json\n// Comments are valid.\n{}\n')
    (warning,) = witness.index(root).warnings
    assert warning.startswith("web/package.json is malformed")
    assert "line" in warning
