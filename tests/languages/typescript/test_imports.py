import pytest

from tests.resolve.helpers import build, check_calls, edges, node


def test_barrels_renames_and_defaults_lead_to_the_definition():
    check_calls("""
        --- units/length.ts
        export function metres() {}
        function hidden() {}
        export default function () {}
        --- units/mass.ts
        const convert = () => 1;
        export { convert };
        --- units/index.ts
        export * from "./length.js";
        export * as mass from "./mass";
        export { convert as kilos } from "./mass";
        export { default as unnamed } from "./length";
        metres();  // calls: unknown
        --- path.ts
        export function basename() {}
        --- main.ts
        import { basename } from "node:path";
        import * as units from "./units";
        import { hidden, kilos } from "./units";
        units.metres();        // calls: units.length.metres
        units.mass.convert();  // calls: units.mass.convert
        units.unnamed();       // calls: units.length.<default>
        kilos();               // calls: units.mass.convert
        hidden();              // calls: unknown
        basename();            // calls: external:path.basename
        async function later() {
          const { metres } = await import("./units");
          metres();  // calls: units.length.metres
        }
    """)


def test_commonjs():
    check_calls("""
        --- dough.js
        exports.knead = function () { exports.rest() };  // calls: dough.rest
        module.exports.rest = () => 1;
        --- oven.js
        class Oven { heat() {} }
        module.exports = Oven;
        --- staff.js
        function rest() {}
        module.exports = { rest, work() {}, ...require("./dough") };
        --- app.js
        var app = exports = module.exports = {};
        app.start = function () { this.stop() };  // calls: app.stop
        app.stop = function () {};
        --- index.js
        const { knead: work } = require("./staff"), Oven = require("./oven");
        const rest = require("./staff").rest;
        class Kiln extends Oven {}
        work();                       // calls: dough.knead
        rest();                       // calls: staff.rest
        require("./staff").work();    // calls: staff.work
        require("./app").start();     // calls: app.start
        new Kiln().heat();            // calls: index.Kiln oven.Oven.heat
        require("fs").readFile("a");  // calls: external:fs.readFile
    """)


@pytest.mark.parametrize(
    ("specifier", "manifests"),
    [
        (
            "~/ui/src",
            {"tsconfig.json": '{ // aliases\n"compilerOptions": {"paths": {"~/*": ["packages/*"],},},}'},
        ),
        ("ui/src/index", {"tsconfig.json": '{"compilerOptions": {"baseUrl": "packages"}}'}),
        (
            "@ui",
            {
                "tsconfig.base.json": '{"compilerOptions": {"paths": {"@ui": ["gone", "packages/ui/src/index.ts"]}}}',
                "app/tsconfig.json": '{"extends": "../tsconfig.base"}',
            },
        ),
        ("@shop/ui", {"packages/ui/package.json": '{"name": "@shop/ui", "main": "dist/index.js"}'}),
        (
            "ui/all",
            {"packages/ui/package.json": '{"name": "ui", "exports": {"./all": {"import": "./dist/esm/index.mjs"}}}'},
        ),
        ("#ui", {"package.json": '{"imports": {"#ui": "./packages/ui/src/index.js"}}'}),
    ],
)
def test_manifests_say_where_a_specifier_leads(specifier, manifests):
    graph = build({"packages/ui/src/index.ts": "export {}", "app/main.ts": f'import "{specifier}"', **manifests})
    assert edges(graph, "IMPORTS") == {("app.main", "packages.ui.src.index")}


@pytest.mark.parametrize("text", ["", "[1]", "{", '{"extends": "./tsconfig", "compilerOptions": {"paths": 3}}'])
def test_a_broken_manifest_says_nothing(text):
    graph = build({"tsconfig.json": text, "package.json": text, "a.ts": 'import "./b"', "b.ts": ""})
    assert edges(graph, "IMPORTS") == {("a", "b")}


def test_an_external_names_its_package_and_an_asset_is_none():
    graph = build({"a.ts": 'import io from "socket.io"; import {x} from "@a/b/c"; import "./a.css"; io.of(); x()'})
    assert edges(graph, "IMPORTS") == {("a", "external:socket.io"), ("a", "external:@a/b/c")}
    assert node(graph, "external:socket.io.of")["package"] == "socket.io"
    assert node(graph, "external:@a/b/c.x")["package"] == "@a/b"
