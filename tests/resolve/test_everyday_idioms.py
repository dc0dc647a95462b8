"""Idioms in which a namesake lies close by, or a project's type passes through something outside."""

import pytest

from tests.frameworks.helpers import routes
from tests.resolve.helpers import build, check_calls, edges

CASES = {
    "python private names are mangled": """
        --- m.py
        class Base:
            def __hide(self): pass
            def own(self, other: "Base"):
                other.__hide()  # calls: m.Base.__hide
        class Child(Base):
            def borrowed(self):
                self.__hide()  # calls: unknown
    """,
    "python outside base hides a later mixin": """
        --- m.py
        from unittest import TestCase
        class Mixin:
            def get(self): pass
            def setUp(self): pass
        class Table(dict, Mixin): pass
        class Front(Mixin, dict): pass
        class Check(TestCase, Mixin): pass
        def use(table: Table, front: Front, check: Check):
            table.get()  # calls: external:dict.get
            table.setUp()  # calls: m.Mixin.setUp
            front.get()  # calls: m.Mixin.get
            check.setUp()  # calls: external:unittest.TestCase.setUp
    """,
    "python fixed key picks one entry": """
        --- m.py
        def add(): pass
        def drop(): pass
        TABLE = {"add": add, "drop": drop}
        STEPS = [add, drop]
        TABLE["drop"]()  # calls: m.drop
        STEPS[0]()  # calls: m.add
        def run(key):
            TABLE[key]()  # calls: m.add, m.drop
        --- other.py
        from m import TABLE
        TABLE["drop"]()  # calls: m.drop
    """,
    "python gather and mapped columns": """
        --- m.py
        import asyncio
        from sqlalchemy.orm import Mapped
        class Cat:
            def feed(self): pass
        class Dog:
            def feed(self): pass
        class Home:
            pet: Mapped["Cat"]
        async def cat() -> Cat: ...
        async def dog() -> Dog: ...
        async def run(home: Home):
            first, second = await asyncio.gather(cat(), dog())
            second.feed()  # calls: m.Dog.feed
            home.pet.feed()  # calls: m.Cat.feed
    """,
    "python path edits hold for their own file": """
        --- lib/helper.py
        def go(): pass
        --- other/helper.py
        def go(): pass
        --- scripts/edits.py
        import os, sys
        sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "lib"))
        import helper
        helper.go()  # calls: lib.helper.go
        --- scripts/plain.py
        import helper
        helper.go()  # calls: external:helper.go
    """,
    "javascript assignment replaces the earlier value": """
        --- m.js
        class A { go() {} }
        class B { go() {} }
        function run(other) {
          let x = new A();
          if (other) x = new B();
          x.go();  // calls: m.A.go, m.B.go
          x = new B();
          x.go();  // calls: m.B.go
          x = other;
          x.go();  // calls: unknown
        }
    """,
    "typescript tuples keep their places": """
        --- m.ts
        class A { go() {} }
        class B { go() {} }
        async function loadA() { return new A(); }
        function pair() { return [new A(), new B()] as const; }
        async function run() {
          const [a, b] = await Promise.all([loadA(), new B()]);
          a.go();  // calls: m.A.go
          b.go();  // calls: m.B.go
          const [, second] = pair();
          second.go();  // calls: m.B.go
          const [first] = [a, b];
          first.go();  // calls: m.A.go
        }
    """,
    "javascript merged objects": """
        --- m.js
        function early() {}
        function late() {}
        const one = { run: early }, two = { run: late };
        ({ ...one, ...two }).run();  // calls: m.late
        ({ run: early, ...two }).run();  // calls: m.late
        ({ ...two, run: early }).run();  // calls: m.early
        const merged = Object.assign({}, two);
        merged.run();  // calls: m.late
    """,
    "typescript lazy components, injection and mixins": """
        --- page.tsx
        export default function Page() { return null; }
        --- m.tsx
        import { inject } from "@angular/core";
        import { lazy } from "react";
        class Base { go() {} }
        function Timed(base: any) { return class extends base {}; }
        class Job extends Timed(Timed(Base)) {}
        const Later = lazy(() => import("./page")), base = inject(Base);
        function View(job: Job) {
          job.go();  // calls: m.Base.go
          base.go();  // calls: m.Base.go
          return <Later />;  // calls: page.Page
        }
    """,
    "typescript type arguments that the grammar misreads": """
        --- m.ts
        function load<T>() {}
        async function run() {
          const a = !load<number>();  // calls: m.load
          const b = !await load<number>();  // calls: m.load
          const sum = 1 + load<number>();  // calls: m.load
          const c = load<typeof import("./m")>();  // calls: m.load
        }
    """,
    "typescript usual aliases yield to tsconfig": """
        --- web/package.json
        {}
        --- web/src/util.js
        export function go() {}
        --- web/src/pages/home.js
        import { go } from "@/util";
        go();  // calls: web.src.util.go
        --- web/admin/tsconfig.json
        {"compilerOptions": {"paths": {"@/*": ["./*"]}}}
        --- web/admin/home.ts
        import { go } from "@/util";
        go();  // calls: unknown
    """,
    "typescript packages by version and output folder": """
        --- package.json
        {"dependencies": {"debug": "^4.1.0", "core": "^2.0.0"}}
        --- fixtures/debug/package.json
        {"name": "debug", "version": "1.0.0"}
        --- fixtures/debug/index.js
        export function enable() {}
        --- core/package.json
        {"name": "core", "version": "2.3.0", "main": "./compiled/main.js"}
        --- core/tsconfig.json
        {"compilerOptions": {"rootDir": "source", "outDir": "./compiled"}}
        --- core/source/main.ts
        export function start() {}
        --- app.ts
        import { enable } from "debug";
        import { start } from "core";
        enable();  // calls: external:debug.enable
        start();  // calls: core.source.main.start
    """,
    "commonjs exports by key, getter and assign": """
        --- lib.js
        function merged() {}
        exports["quoted"] = function () {};
        Object.assign(module.exports, { merged });
        module.exports.quoted();  // calls: lib.quoted
        --- index.js
        module.exports = { get lib() { return require(`./lib`); } };
        --- m.js
        const { lib } = require("./index");
        lib.merged();  // calls: lib.merged
        lib.quoted();  // calls: lib.quoted
    """,
    "javascript constructor functions inherit": """
        --- m.js
        const util = require("util");
        function Base() {}
        Base.prototype.go = function () {};
        util.inherits(A, Base);
        function A() {}
        function B() {}
        B.prototype = Object.create(Base.prototype);
        function C() {}
        Object.setPrototypeOf(C.prototype, B.prototype);
        function Apart() {}
        const a = new A(), b = new B(), c = new C(), apart = new Apart();
        a.go();  // calls: m.Base.go
        b.go();  // calls: m.Base.go
        c.go();  // calls: m.Base.go
        apart.go();  // calls: unknown
    """,
    "python roots that pyproject names": """
        --- pyproject.toml
        [tool.poetry]
        packages = [{include = "space", from = "python"}]
        [tool.pytest.ini_options]
        pythonpath = ["./app"]
        --- python/space/core.py
        def start(): pass
        --- app/util.py
        def go(): pass
        --- other/util.py
        def go(): pass
        --- tests/test_all.py
        import space.core, util
        space.core.start()  # calls: python.space.core.start
        util.go()  # calls: app.util.go
    """,
    "go shallower standard member wins": """
        --- m.go
        package m
        import "sync"
        type Door struct{}
        func (Door) Lock() {}
        type Wall struct{ Door }
        type Room struct { Wall; sync.Mutex }
        func use(room *Room) {
            room.Lock()  // calls: external:sync.Mutex.Lock
            room.Wall.Lock()  // calls: m.Door.Lock
        }
    """,
    "java lombok and spring data": """
        --- Shop.java
        import lombok.*;
        import org.springframework.data.jpa.repository.JpaRepository;
        @Builder class Order { int size; void pay() {} void size(int each) {} }
        interface Orders extends JpaRepository<Order, Long> {}
        class Shop {
          void run(Orders orders) {
            val built = Order.builder().size(2).build();
            built.pay();  // calls: Order.pay
            var found = orders.findById(1L).orElseThrow();
            found.pay();  // calls: Order.pay
            for (var each : orders.findAll())
              each.pay();  // calls: Order.pay
          }
        }
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_calls(name):
    check_calls(CASES[name].rstrip(" "))


def test_import_module_of_a_literal_is_an_import():
    graph = check_calls("""
        --- plugins/csv.py
        def load(): pass
        --- m.py
        import importlib
        def run(name):
            fixed, other = importlib.import_module("plugins.csv"), importlib.import_module(name)
            fixed.load()  # calls: plugins.csv.load
            other.load()  # calls: unknown
    """)
    assert ("m", "plugins.csv") in edges(graph, "IMPORTS")


def test_a_builder_calls_no_method_of_the_class_that_it_builds():
    called = {target for _, target in edges(build(CASES["java lombok and spring data"]), "CALLS")}
    assert {name for name in called if not name.startswith("external:")} == {"Order.pay"}


def test_routers_that_a_loop_mounts_get_its_prefix():
    graph = build("""
        --- app.py
        from fastapi import APIRouter, FastAPI
        app, users, orders = FastAPI(), APIRouter(prefix="/users"), APIRouter(prefix="/orders")
        @users.get("")
        def people(): pass
        @orders.get("")
        def sales(): pass
        ROUTERS = [users, orders]
        for router in ROUTERS:
            app.include_router(router, prefix="/api")
    """)
    assert routes(graph) == ["GET /api/orders app.sales", "GET /api/users app.people"]
