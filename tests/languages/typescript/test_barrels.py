from codewitness.languages.typescript import barrels
from codewitness.languages.typescript.scoping import TypeScriptScoping
from tests.resolve.helpers import build, edges


def through_a_barrel(count):
    files = {
        f"m{n}.ts": f"import {{h{(n + 1) % count}}} from './index';\nexport function h{n}() {{ h{(n + 1) % count}(); }}"
        for n in range(count)
    }
    return files | {"index.ts": "".join(f"export * from './m{n}';\n" for n in range(count))}


def test_the_work_grows_with_the_modules_and_not_with_their_square(monkeypatch):
    asked, exported = [], TypeScriptScoping.exported
    monkeypatch.setattr(TypeScriptScoping, "exported", lambda *arguments: asked.append(1) or exported(*arguments))
    assert edges(build(through_a_barrel(100)), "CALLS") == {
        (f"m{n}.h{n}", f"m{(n + 1) % 100}.h{(n + 1) % 100}") for n in range(100)
    }
    assert len(asked) < 10 * 100


def test_a_large_barrel_gives_what_asking_each_module_would(monkeypatch):
    files = through_a_barrel(barrels.MIN_STARS)
    files["index.ts"] += "".join(f"export * from './{name}';\n" for name in ("nested", "old", "absent", "outer"))
    files |= {
        "nested.ts": "export * from './index'; export * from './deep';",
        "deep.ts": "export function deep() {}\nexport function h0() {}",
        "old.js": "class Old { run() {} }\nmodule.exports = new Old();",
        "outer.ts": "export * from 'lodash';",
        "main.ts": "import {deep, run, chunk, h0} from './index';\nfunction main() { deep(); run(); chunk(); h0(); }",
    }
    found = edges(build(files), "CALLS")
    assert {("main.main", "deep.deep"), ("main.main", "old.Old.run"), ("main.main", "m0.h0")} <= found
    monkeypatch.setattr(barrels, "MIN_STARS", 1000)
    assert edges(build(files), "CALLS") == found
