import json

import pytest

from tests.resolve.helpers import build, edges

TO_WEB = {"compilerOptions": {"paths": {"app/*": ["./web/*"]}}}
TO_NODE = {"compilerOptions": {"paths": {"app/*": ["./node/*"]}}}
SOURCES = ("web/store.ts", "node/store.ts", "kit/index.js", "kit/esm.mjs", "kit/cjs.cjs", "kit/kit.d.ts")


def imported_by_page(code, documents):
    files = dict.fromkeys(SOURCES, "export const a = 1") | {path: json.dumps(data) for path, data in documents.items()}
    return {target for source, target in edges(build(files | {"web/page.ts": code}), "IMPORTS") if source == "web.page"}


@pytest.mark.parametrize(
    "documents",
    [
        {"tsconfig.a.json": TO_NODE | {"include": ["node"]}, "tsconfig.b.json": TO_WEB | {"include": ["w*/**/*.ts"]}},
        {"tsconfig.json": TO_NODE | {"exclude": ["**/page.ts"]}, "tsconfig.b.json": TO_WEB},
        {"tsconfig.json": TO_NODE | {"files": []}, "tsconfig.b.json": TO_WEB | {"files": ["web/page.ts"]}},
        {"tsconfig.json": TO_WEB, "web/tsconfig.json": {"include": ["tools"]}},
        {"tsconfig.json": {"files": [], "references": [{"path": "./web.json"}]}, "web.json": TO_WEB},
        {"web/tsconfig.json": {"extends": ["../a", "../b.json"]}, "a.json": TO_NODE, "b.json": TO_WEB},
        {
            "web/tsconfig.json": {"extends": "rules/web"},
            "rules/package.json": {"name": "rules", "exports": {"./web": "./base.json"}},
            "rules/base.json": {"compilerOptions": {"paths": {"app/*": ["${configDir}/*"]}}},
        },
    ],
)
def test_a_file_takes_the_paths_of_the_config_that_includes_it(documents):
    assert imported_by_page("import 'app/store'", documents) == {"web.store"}


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("file:../kit", "kit.index"),
        ("link:../kit", "kit.index"),
        ("workspace:../kit", "kit.index"),
        ("workspace:@mill/kit@*", "kit.index"),
        ("npm:other@^1", "external:tools"),
        ("^1.0.0", "external:tools"),
    ],
)
def test_a_dependency_is_installed_under_its_key(wanted, found):
    documents = {"web/package.json": {"dependencies": {"tools": wanted}}, "kit/package.json": {"name": "@mill/kit"}}
    assert imported_by_page("import 'tools'", documents) == {found}


@pytest.mark.parametrize(("code", "found"), [("import 'kit'", "kit.esm"), ("require('kit')", "kit.cjs")])
def test_the_condition_of_an_export_follows_how_it_is_loaded(code, found):
    exports = {"types": "./kit.d.ts", "browser": "./index.js", "node": {"require": "./cjs.cjs", "import": "./esm.mjs"}}
    assert imported_by_page(code, {"kit/package.json": {"name": "kit", "exports": exports}}) == {found}
