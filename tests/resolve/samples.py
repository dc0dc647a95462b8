"""A small project whose files depend on each other's inferred types, through cycles too."""

from tests.resolve.helpers import split_files

PROJECT = split_files("""
    --- shop/__init__.py
    from .parts import *
    from .maker import make as build
    --- shop/parts.py
    class Bolt:
        def turn(self):
            return self
        def mate(self):
            from shop.maker import spare
            return spare(self)
    class Nut(Bolt):
        def turn(self):
            print("turning")
            return self.mate().turn()
    --- shop/maker.py
    from shop.parts import Bolt, Nut
    def make(kind):
        part = Bolt()
        if kind:
            part = Nut()
        print(part)
        return part
    def spare(part: Bolt):
        return part.mate() or Nut()
    --- shop/bench.py
    import shop
    class Bench:
        def __init__(self):
            self.part = shop.build(1)
    --- conftest.py
    import pytest
    from shop.bench import Bench
    @pytest.fixture
    def bench():
        return Bench()
    --- test_use.py
    def test_it(bench):
        bench.part.turn().mate().turn()
    --- shop/tools.py
    from shop.parts import Bolt, Nut
    def tighten(part, other):
        part.turn()
        return other.mate()
    tighten(Nut(), Bolt()).turn()
    --- alone.py
    def idle():
        return 1
    --- web/parts.ts
    export class Bolt { turn() { return this } }
    export class Nut extends Bolt { turn() { return this } }
    export default function make() {
      const part = new Bolt();
      console.log(part);
      return part;
    }
    --- web/index.ts
    export * from "./parts";
    export { default as build } from "./parts";
    --- web/old.js
    const { build } = require("./index");
    function Tool() { this.part = build() }
    Tool.prototype.use = function () { return this.part.turn() };
    module.exports = Tool;
    --- web/main.js
    const Tool = require("./old");
    new Tool().use().turn();
""")
