import json
import os
import shutil
import signal
import subprocess
import sys
import time

from tests.support import write_tree

HOST = """
import gc, json, sys

def state():
    return sys.getrecursionlimit(), gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()

def note(*_):
    seen.add(state())
    blanked.update(name for name, module in list(sys.modules.items()) if module is None)

seen, blanked = {state()}, set()
import codewitness

with codewitness.Codewitness(home=sys.argv[1], embeddings=False) as witness:
    summary = witness.index(sys.argv[2], progress=note)
    rows = witness.cypher("MATCH (a)-[:CALLS]->(b:Function) RETURN a.name AS a, b.name AS b ORDER BY a, b").rows
note()
print(json.dumps([len(seen), sorted(blanked), len(summary.skipped), [[row["a"], row["b"]] for row in rows]]))
"""


def test_indexing_leaves_its_host_alone_and_still_reads_deep_code(tmp_path):
    root = write_tree(
        tmp_path / "code",
        f"""
        --- nested.py
        def wrap(x): ...
        def nest(): return {"wrap(" * 600}{")" * 600}
        --- nested.rs
        fn inner() {{}}
        fn outer() {{ {"{" * 600} inner(); {"}" * 600} }}
        --- chained.py
        class Door:
            def open(self): ...
        def use(): return f100().open()
        def f0(): return Door()
        """,
    )
    with (root / "chained.py").open("a") as file:
        file.writelines(f"f{n + 1} = f{n}\n" for n in range(100))
    output = subprocess.check_output([sys.executable, "-c", HOST, tmp_path / "home", root])
    assert json.loads(output) == [1, [], 0, [["nest", "wrap"], ["outer", "inner"], ["use", "f0"], ["use", "open"]]]


def test_deep_code_is_added_although_the_other_files_facts_are_lost(tmp_path):
    root = write_tree(tmp_path / "code", "--- oven.py\ndef heat(): ...\n")
    write_tree(root, "".join(f"--- tray{number}.py\n" for number in range(20)))
    command = [sys.executable, "-c", HOST, tmp_path / "home", root]
    subprocess.check_output(command)
    shutil.rmtree(tmp_path / "home" / "cache" / "facts")
    (root / "nested.py").write_text(f"def wrap(x): ...\ndef nest(): return {'wrap(' * 600}{')' * 600}\n")
    # It is linked after the deep file, and so only in the process with the deeper stack.
    (root / "pie.py").write_text("import oven\ndef bake(): oven.heat()\n")
    assert json.loads(subprocess.check_output(command))[-1] == [["bake", "heat"], ["nest", "wrap"]]


PAUSED = """
import os, signal
from codewitness import languages
from codewitness.languages import parsing

languages.extract("python", "", timeout=9)
parse = parsing._parse
parsing._parse = lambda *arguments: os.kill(os.getpid(), signal.SIGSTOP) or parse(*arguments)
print(len(languages.extract("python", "def f(): ...\\n" * 200, timeout=0.5).definitions))
"""


def test_a_pause_does_not_count_towards_the_parse_timeout():
    with subprocess.Popen([sys.executable, "-c", PAUSED], stdout=subprocess.PIPE) as process:
        os.waitpid(process.pid, os.WUNTRACED)
        time.sleep(0.6)
        process.send_signal(signal.SIGCONT)
        assert process.stdout.read() == b"200\n"
