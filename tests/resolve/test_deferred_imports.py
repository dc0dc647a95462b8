import pytest

from tests.resolve.helpers import build


@pytest.mark.parametrize(
    ("path", "text", "is_deferred"),
    [
        ("a.py", "import b", False),
        ("a.py", "def f():\n    import b", True),
        ("a.py", "def f():\n    import b\nimport b", False),
        ("a.py", "class A:\n    import b", False),
        ("a.py", "import typing as t\nif t.TYPE_CHECKING:\n    import b", True),
        ("a.py", "if TYPE_CHECKING:\n    pass\nelse:\n    import b", False),
        ("a.py", "if __name__ == '__main__':\n    import b", True),
        ("a.ts", "import {B} from './b'; new B()", False),
        ("a.ts", "import {B} from './b'; class A extends B { b: B }", False),
        ("a.ts", "import {B} from './b'; let b: B; export {B}", False),
        ("a.ts", "import {B} from './b'; let b: B", True),
        ("a.ts", "import {B} from './b'; @Injectable() class A { constructor(b: B) {} }", False),
        ("a.ts", "import type {B} from './b'", True),
        ("a.ts", "import {type B} from './b'", True),
        ("a.ts", "import {type C, B} from './b'; new B()", False),
        ("a.ts", "export type {B} from './b'", True),
        ("a.ts", "const b = import('./b')", True),
        ("a.js", "const b = require('./b')", False),
        ("a.js", "function f() { require('./b') }", True),
    ],
)
def test_an_import_is_deferred_if_loading_the_file_does_not_run_it(path, text, is_deferred):
    graph = build({path: text + "\n", "b.py": "", "b.ts": "export class B {}\nexport type C = 1\n"})
    [edge] = [each for each in graph.edges if each.label == "IMPORTS" and each.target.startswith("Module:b")]
    assert edge.properties["is_deferred"] is is_deferred
