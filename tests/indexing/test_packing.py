"""Updates that unpack only some files, and linking in other processes, give what the plain way gives."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from codewitness import languages
from codewitness.graph import facts
from codewitness.graph.packing import Homes, unpack_ids
from codewitness.indexing import link_workers, linking
from codewitness.indexing.linking import Encoded
from codewitness.indexing.pool import Pool
from codewitness.stores.graph.changes import MAX_INDEXED_LENGTH, Contents
from tests.indexing.test_extraction import run_in_workers_first
from tests.support import ROOT

FILES = {
    "cart.go": "package shop\ntype Cart struct{}\ntype Priced interface { Total() int }\n",
    "total.go": "package shop\nfunc (c Cart) Total() int { return 0 }\n",
    "oven.py": "import os\ndef bake():\n    return os.getcwd()\n",
    "cake.py": "from oven import bake\ndef cake():\n    bake()\n",
}


def link(files, helpers=None):
    extracted = {path: languages.extract(languages.dialect_of(path), text, timeout=30) for path, text in files.items()}
    encoded = {path: Encoded(files[path], facts.encode(each)) for path, each in extracted.items()}
    return linking.update_graph("shop", "0" * 40, encoded, {}, (), previous=None, earlier={}.get, helpers=helpers)


def test_a_patch_names_only_the_files_that_changed():
    old = Contents(link(FILES).packed).digest
    new = Contents(link(FILES | {"oven.py": "def bake(): ...\n"}).packed)
    patch = new.patch_from(old)
    assert {change.node.id for change in patch.changed} == {"Module:oven.py", "Function:oven.py:bake"}
    assert list(patch.removed) == ["External"]


def test_a_file_changes_when_another_gives_its_node_an_edge():
    old, new = link(FILES | {"total.go": "package shop\n"}).packed, link(FILES).packed
    assert old.pieces["cart.go"] == new.pieces["cart.go"]
    assert new.changed_since(old.keys) == ["cart.go", "total.go"]


def test_an_overlong_id_in_a_piece_is_mended():
    nested = "".join(f"{' ' * depth}def {'f' * 290}():\n" for depth in range(6)) + "       pass\n"
    packed = link({"deep.py": nested}).packed
    assert max(len(id) for piece in packed.pieces.values() for id in unpack_ids(piece.ids)) > MAX_INDEXED_LENGTH
    assert max(len(node.id) for node in Contents(packed).graph.unpacked().nodes) == MAX_INDEXED_LENGTH


def test_a_node_is_found_in_a_file_whose_path_has_a_colon():
    homes = Homes(link({"a.py": "def f(): ...\n", "a.py:b.py": "def f(): ...\n"}).packed.pieces)
    assert homes.get("Function:a.py:f") == "a.py"
    assert homes.get("Function:a.py:b.py:f") == homes.get("Module:a.py:b.py") == "a.py:b.py"
    assert homes.get("Function:a.py:g") is None
    assert [homes.of_known(id) for id in ("Class:a.py:C", "Module:a.py:b.py", "Route:a.py:GET /")] == [
        "a.py",
        "a.py:b.py",
        None,
    ]


def test_a_file_that_was_linked_and_shelved_still_serves_a_later_one():
    files = {
        "a.py": "class Oven:\n    def bake(self): ...\ndef make():\n    return Oven()\nmake().bake()\n",
        "b.py": "from a import make\nmake().bake()\n",
    }
    edges = link(files).graph.edges
    assert ("Module:b.py", "Function:a.py:Oven.bake") in {(edge.source, edge.target) for edge in edges}


DIES_LINKING = """
import os, sys
sys.settrace(lambda frame, *_: os._exit(1) if frame.f_code.co_name == "link_file" else None)
"""


@pytest.mark.parametrize("fault", ["", "import os; os._exit(1)", DIES_LINKING])
def test_other_processes_link_the_files_or_else_this_one_does(settings, tmp_path, monkeypatch, fault):
    run_in_workers_first(monkeypatch, tmp_path, fault)
    monkeypatch.setattr(link_workers, "BYTES_PER_PROCESS", 1)
    replies = []

    def watched(share):
        replies.append(link_workers.link_share(pool, share))
        return replies[-1]

    with closing(Pool(settings.replace(index_processes=2))) as pool:
        assert link(FILES, watched).state == link(FILES).state
    assert [bool(each) for each in replies] == [not fault] * 2


CONTROLLER = """
using Microsoft.AspNetCore.Mvc;
public class Health : ControllerBase {
    [HttpGet("ping")] [HttpPost("ping")] [HttpPut("ping")] [HttpHead("ping")] public string Ping() => "";
}
"""


def test_a_graph_is_packed_alike_under_any_hash_seed():
    """Else a file that another process links again would be written again."""
    files = FILES | {"Health.cs": CONTROLLER}
    script = f"from {__name__} import link; packed = link({files!r}).packed; print(packed.keys, packed.loose)"
    printed = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, cwd=ROOT)
        for seed in "123"
    }
    assert len(printed) == 1 and b"PUT /ping" in printed.pop()
