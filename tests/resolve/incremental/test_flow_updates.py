"""An update follows objects again only through the files that an edit can affect, and binds what a fresh index does."""

from random import Random

import pytest

from codewitness.resolve.flow import slots, solving
from codewitness.resolve.incremental.state import State
from tests.resolve.helpers import edges
from tests.resolve.incremental.helpers import update

FILES = {
    "parts.py": "class Part:\n  def turn(self): ...\nclass Nut(Part):\n  def turn(self): ...\nclass Bolt(Part): ...\n",
    "tools.py": "def tighten(part):\n    part.turn()\ndef spare(part): ...\n",
    "bench.py": "import parts, tools\ntools.tighten(parts.Bolt())\n",
    "shelf.py": "import parts\ndef check(part: parts.Part, other):\n    other = other or part\n    other.turn()\n",
    "job.py": "import parts, tools\n",
}


@pytest.mark.parametrize(
    ("added", "followed"),
    [
        ("# A remark.", 0),
        ("def added(part): part.turn()", 1),
        ("tools.spare(parts.Nut())", 1),
        ("tools.tighten(parts.Bolt())", 1),
        ("tools.tighten(parts.Nut())", 3),
        ("class Screw(parts.Part): size = 1", 1),
        ("class Screw(parts.Part):\n    def turn(self): ...", 2),
    ],
)
def test_only_the_files_that_an_edit_can_affect_are_followed_again(monkeypatch, added, followed):
    edited, state = FILES | {"job.py": FILES["job.py"] + added}, update(FILES).state
    fresh, started, solver = update(edited), [], solving.Solver
    monkeypatch.setattr(solving, "Solver", lambda *arguments: started.append(1) or solver(*arguments))
    assert update(edited, state).graph == fresh.graph
    assert len(started) == followed


USER = """
class Tool:
    def run(self): ...
class Base:
    def start(self):
        self.step()
        self.tool.run()
    def step(self): ...
class Holder:
    def __init__(self):
        self.tool = Tool()
def use(part, kind):
    part.polish()
    part.fit(Tool(), None)
    part()
    getattr(part, "on_" + kind)(Tool())
"""
MAKER = """
import user
class Nut:
    def fit(self, other, tool): tool.run()
    def start(self): ...
    def off(self, tool): tool.run()
class Other: ...
user.use(Nut(), "")
"""


@pytest.mark.parametrize(
    ("old", "new", "caller", "callee"),
    [
        ("def start", "def polish", "user.use", "maker.Nut.polish"),
        ("def start", "def __call__", "user.use", "maker.Nut.__call__"),
        ("def off", "def on_off", "maker.Nut.on_off", "user.Tool.run"),
        ("other, tool", "tool, other", "maker.Nut.fit", "user.Tool.run"),
        ("class Other: ...", "class Both(user.Base, user.Holder): ...", "user.Base.start", "user.Tool.run"),
        ("class Other: ...", "class Other(user.Base): tool = user.Tool()", "user.Base.start", "user.Tool.run"),
    ],
)
def test_a_declaration_changes_the_calls_that_follow_from_a_file_that_does_not_import_it(old, new, caller, callee):
    files = FILES | {"user.py": USER, "maker.py": MAKER}
    edited, before = files | {"maker.py": MAKER.replace(old, new)}, update(files)
    after = update(edited, before.state)
    assert (caller, callee) in set(edges(after.graph, "CALLS")) - set(edges(before.graph, "CALLS"))
    assert after.graph == update(edited).graph
    assert update(files, after.state).graph == before.graph


def test_an_object_that_only_keeps_itself_going_round_is_dropped():
    files = FILES | {
        "ping.py": "import pong\ndef ping(part):\n    part.turn()\n    pong.pong(part)\n",
        "pong.py": "import ping\ndef pong(part):\n    ping.ping(part)\n",
    }
    before = update(files | {"job.py": "import parts, ping\nping.ping(parts.Nut())"})
    assert ("ping.ping", "parts.Nut.turn") in edges(before.graph, "CALLS")
    assert update(files, before.state).graph == update(files).graph


def test_a_state_that_is_written_afresh_names_no_removed_class():
    secret = FILES | {"job.py": "import tools\nclass Prototype: ...\ntools.tighten(Prototype())"}
    state = State(update(FILES, update(secret).state).state).encode(afresh=True)
    assert b"Prototype" not in state.base + state.rest
    assert update(secret, state).graph == update(secret).graph


MODULES = 6
METHODS = ["turn", "mate", "fit", "__init__", "__call__", "__iter__", "__getitem__", "__get__"]
VALUES = [
    *["a", "b", "a", "b", "CLASS()", "CLASS()", "CLASS(VALUE)", "CLASS", "FUNCTION", "SHARED", "(VALUE or VALUE)"],
    *["VALUE.FIELD", "VALUE.METHOD(VALUE)", "FUNCTION(VALUE, b=VALUE)", "a(VALUE)", "[VALUE]", "(a, VALUE)", "b[0]"],
    *["{'k': VALUE}", "a.get('k')", "getattr(a, 'ma' + b)(VALUE)", "super().METHOD(VALUE)", "(lambda c: c.turn())"],
]
STATEMENTS = [
    *["VALUE.METHOD(VALUE)", "VALUE.METHOD(VALUE)", "FUNCTION(VALUE, VALUE)", "a.FIELD = VALUE", "return VALUE"],
    *["SHARED.append(VALUE)", "[c.METHOD(a) for c in VALUE]", "FUNCTION(*VALUE)", "return a"],
]


class Project:
    """Random modules, each a set of definitions that can be written again one at a time."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.definitions = {}
        for _ in range(MODULES * 80):
            self.edit()

    def edit(self):
        choice, module = self.random.choice, self.random.randrange(MODULES)
        owner = choice(["A", "B", "C"])
        bases = self.random.sample([f"m{each}.{name}" for each in range(module) for name in "ABC"] + ["list", "X"], 2)
        method, field = choice(METHODS), choice(["left", "right"])
        key, text = choice(
            [
                ((owner,), f"class {owner}({', '.join(bases[: choice([0, 1, 1, 1, 2])])}):\n    pass"),
                ((owner, method), f"    {choice(['', '', '', '@property', '@classmethod'])}\n    def {method}BODY"),
                ((owner, method), f"    def {method}BODY"),
                ((owner, field), f"    {choice([field, method])} = CLASS()"),
                ((owner, "z"), "    def __getattr__(self, name): return getattr(self.left, name)"),
                ((name := choice(["f", "g"]),), f"def {name}BODY"),
                (("shared",), "shared = [CLASS()]"),
                (("use", field), "FUNCTION(CLASS(), CLASS(CLASS()))"),
            ]
        )
        self.definitions[module, *key] = self.filled(text)
        if self.random.random() < 0.1:
            del self.definitions[module, *key]

    def filled(self, text):
        choice = self.random.choice
        words = {
            "BODY": lambda: choice(["(a, b=None)", "(a, *b)", "(a, c, b)"]) + ": STATEMENT; STATEMENT",
            "STATEMENT": lambda: choice(STATEMENTS),
            "VALUE": lambda: choice(VALUES),
            "CLASS": lambda: f"m{self.random.randrange(MODULES)}.{choice('ABC')}",
            "FUNCTION": lambda: f"m{self.random.randrange(MODULES)}.{choice('fg')}",
            "SHARED": lambda: f"m{self.random.randrange(MODULES)}.shared",
            "METHOD": lambda: choice(METHODS[:3]),
            "FIELD": lambda: choice(["left", "right"]),
        }
        for word, make in words.items():
            while word in text:
                text = text.replace(word, make(), 1)
        return text

    def files(self):
        lines = {module: [f"import m{each}" for each in range(MODULES)] for module in range(MODULES)}
        for (module, owner, *_), text in sorted(self.definitions.items()):
            if owner not in "ABC" or (module, owner) in self.definitions:
                lines[module].append(text)
        return {f"m{module}.py": "\n".join(each) + "\n" for module, each in lines.items()}


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_bind_what_a_fresh_index_does(monkeypatch, seed):
    monkeypatch.setattr(slots, "MAX_VALUES", [3, 64][seed % 2])
    project, state = Project(seed), None
    for _ in range(8):
        project.edit()
        linked = update(project.files(), state)
        state = linked.state
        assert linked.graph == update(project.files()).graph
