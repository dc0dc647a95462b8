"""A small project in each deep language, whose files reach each other in every way that the language has.

Most definitions take one line, so that adding, moving or deleting a line does that to a symbol.
"""

from typing import NamedTuple

from tests.resolve.helpers import split_files


class Project(NamedTuple):
    files: dict[str, str]
    other_paths: list[str]
    """Those that something seeks in vain, or that would hide another file."""


PYTHON = """
    --- shop/__init__.py
    from .parts import *
    from .maker import make as build
    --- shop/parts.py
    __all__ = ["Bolt", "Nut"]
    class Bolt:
        def turn(self): return self
    class Nut(Bolt):
        def turn(self): return Bolt()
    def spare(): return Nut()
    --- shop/maker.py
    from shop.parts import Bolt, Nut
    from shop import tools
    def make(): return Bolt()
    def spare(part): return part.turn()
    def idle(part): return spare(part)
    def busy(): return idle(Nut())
    --- shop/kit/box.py
    from ..maker import *
    from . import parts
    def pack(): return make().turn()
    --- use.py
    import shop
    import tools
    from shop.kit import box
    from shop import *
    shop.build().turn()
    shop.tools.make().turn()
    tools.make()
    box.pack().turn()
    box.parts.Nut().turn()
    spare().turn()
    --- web/urls.py
    from django.urls import include, path
    from shop.maker import make
    urlpatterns = [path("a/", make), path("b/", include("web.more"))]
    --- tests/conftest.py
    import pytest
    from shop.maker import make
    @pytest.fixture
    def part(): return make()
    --- tests/unit/test_use.py
    def test_it(part): part.turn()
"""
TYPESCRIPT = """
    --- package.json
    {"name": "shop", "main": "web/index.js"}
    --- web/parts.ts
    export class Bolt { turn() { return this } }
    export class Nut extends Bolt { turn() { return new Bolt() } }
    export default function make() { return new Bolt() }
    --- web/index.ts
    export * from "./parts";
    export * from "./tools";
    export { default as build } from "./parts";
    --- web/old.js
    const { build } = require("./index");
    function Tool() { this.part = build() }
    Tool.prototype.use = function () { return this.part.turn() };
    module.exports = Tool;
    --- web/patch.js
    const { Bolt } = require("./parts");
    Bolt.prototype.spare = function () { return new Bolt() };
    --- web/globals.d.ts
    declare function spare(): Spare;
    declare class Spare { turn(): void }
    --- web/routes.ts
    import express from "express";
    import { build } from "./index";
    const router = express.Router();
    router.get("/part", build);
    export default router;
    --- web/main.ts
    import express from "express";
    import * as all from "shop";
    import make, { Nut } from "./parts";
    import { Bolt } from "./index";
    express().use("/shop", require("./routes"));
    export const part = make().turn();
    new Nut().turn().spare();
    new Bolt().turn();
    all.build().turn();
    spare().turn();
    crypto.randomUUID();
    --- web/use.js
    const Tool = require("./old");
    const { part } = require("./main");
    new Tool().use().turn();
    part.turn();
    --- web/hash.js
    require("crypto");
    --- web/Bench.vue
    <template><Bolt/></template>
"""
GO = """
    --- go.mod
    module shop
    --- parts/parts.go
    package parts
    type Bolt struct{}
    type Nut struct{ Bolt }
    type Spare = Bolt
    func Make() Bolt { return Bolt{} }
    --- parts/turn.go
    package parts
    func (b Bolt) Turn() Nut { return Nut{} }
    func (s Spare) String() string { return "" }
    func build() { Make().Turn().Turn() }
    --- parts/turn_windows.go
    package parts
    func (n Nut) Turn() Nut { return n }
    func Make() Nut { return Nut{} }
    --- bench/bench.go
    package bench
    import "shop/parts"
    import "shop/tools"
    type Part interface{ Turn() parts.Nut }
    type Bench struct{ parts.Nut }
    var Spare = parts.Make()
    func Make() Bench { tools.Make(); return Bench{} }
    --- main.go
    package main
    import "fmt"
    import . "shop/bench"
    func main() { Make().Turn().Turn(); Spare.Turn(); fmt.Println() }
"""
JAVA = """
    --- shop/parts/Bolt.java
    package shop.parts;
    public class Bolt {
      public Nut turn() { return null; }
    }
    --- shop/parts/Nut.java
    package shop.parts;
    public class Nut extends Bolt {
      public Nut turn() { return this; }
    }
    class Spare extends Nut {}
    --- shop/parts/Maker.java
    package shop.parts;
    public class Maker {
      public static Bolt make() { return null; }
      public static Nut make(int kind) { return null; }
    }
    --- shop/bench/Bench.java
    package shop.bench;
    import shop.parts.*;
    import shop.tools.*;
    public class Bench {
      public Bolt part;
      Spare build() { new Nut().turn(); return null; }
    }
    --- shop/Use.java
    package shop;
    import shop.bench.Bench;
    import static shop.parts.Maker.make;
    class Use {
      void use(Bench bench) { bench.part.turn(); bench.build().turn(); shop.tools.Maker.make(); }
    }
    --- shop/Idle.java
    package shop;
    import shop.parts.Nut;
    import static shop.parts.Maker.*;
    class Idle { void idle() { make(1).turn(); } }
"""
CSHARP = """
    --- Shop/Shop.csproj
    <Project Sdk="Microsoft.NET.Sdk.Web"></Project>
    --- Yard/Yard.csproj
    <Project Sdk="Microsoft.NET.Sdk"></Project>
    --- Shop/Parts.cs
    namespace Shop.Parts;
    public partial class Bolt { public Nut Turn() => null; }
    public class Nut : Bolt { public Bolt Spare() => this; }
    public class Box<T> { public T Make() => default; }
    public class PartAttribute : System.Attribute { public PartAttribute() {} }
    --- Shop/Bolt.cs
    namespace Shop.Parts;
    public partial class Bolt { public Bolt Build() => this; }
    --- Shop/Tools.cs
    using Shop.Parts;
    namespace Shop.Tools;
    public static class Maker { public static Bolt Make() => new(); }
    public static class More { public static Nut Spare(this Bolt part) => null; }
    --- Shop/Usings.cs
    global using Shop.Tools;
    global using Part = Shop.Parts.Nut;
    --- Shop/Bench.cs
    using Shop.Parts;
    namespace Shop;
    [Part] public class Bench { public Box<Nut> Box; public Part Use() => null; }
    --- Shop/Use.cs
    using static Shop.Tools.Maker;
    class Use { void Work(Shop.Bench bench) { Make().Spare().Turn(); bench.Box.Make().Build(); bench.Use().Turn(); } }
    --- Shop/Program.cs
    var app = WebApplication.CreateBuilder(args).Build();
    app.MapDefaultControllerRoute();
    --- Shop/NutController.cs
    using Microsoft.AspNetCore.Mvc;
    public class NutController : Controller { public void Turn() {} }
"""
RUST = """
    --- Cargo.toml
    [package]
    name = "shop"
    edition = "2021"
    --- src/lib.rs
    pub mod parts;
    pub mod maker;
    pub mod prelude;
    mod tools;
    mod turning;
    pub use maker::make as build;
    --- src/parts.rs
    pub struct Bolt;
    pub struct Nut;
    pub enum Part { Spare(Bolt), Other(Nut) }
    pub trait Turn { fn turn(&self) -> Nut { Nut } }
    pub trait Mate { fn mate(&self) -> Bolt { Bolt } }
    --- src/turning.rs
    use crate::parts::{Bolt, Mate, Nut, Turn};
    impl Turn for Bolt { fn turn(&self) -> Nut { Nut } }
    impl Nut { pub fn spare(&self) -> Bolt { Bolt } }
    impl Turn for String {}
    impl<T: Turn> Mate for T {}
    impl From<Nut> for Bolt { fn from(part: Nut) -> Bolt { Bolt } }
    --- src/maker.rs
    use crate::parts::*;
    pub fn make() -> Bolt { Bolt }
    pub fn spare() -> impl Turn { make() }
    #[cfg(windows)] pub fn idle() -> Nut { Nut }
    #[cfg(unix)] pub fn idle() -> Bolt { Bolt }
    mod tests { use super::*; fn busy() { make().turn().spare(); crate::tools::make(); } }
    --- src/prelude.rs
    pub use crate::parts::Turn;
    pub use crate::parts::Mate;
    pub use crate::parts::Part::*;
    pub use crate::maker::*;
    --- tests/use.rs
    use shop::prelude::*;
    fn work() { shop::build().turn().spare().mate(); spare().turn(); idle().turn(); Spare(make()); }
    --- tests/text.rs
    use shop::prelude::*;
    fn work(text: String) { text.turn().spare().mate(); }
"""

RUST_IMPLS = """
    --- Cargo.toml
    [package]
    name = "shop"
    edition = "2021"
    --- src/lib.rs
    pub mod parts;
    pub mod names;
    #[path = "sys/unix.rs"] pub mod bench;
    cfg_tools! { pub mod tools; }
    pub mod maker { pub mod inner; pub use crate::tools::*; }
    declare!(adopted);
    --- src/parts.rs
    pub struct Bolt;
    pub struct Nut;
    impl Nut { pub fn build(&self) -> Bolt { Bolt } }
    pub fn make() -> Bolt { Bolt }
    --- src/names.rs
    pub use crate::parts::Bolt as Spare;
    pub type Part = Spare;
    pub type Bench = Vec<crate::parts::Nut>;
    pub use crate::tools::Make as Build;
    pub use std::ops::Deref as Parts;
    --- src/tools.rs
    use crate::parts::{Bolt, Nut};
    pub trait Make { fn make(&self) -> Nut { Nut } }
    pub trait Turn { fn turn(&self) -> Bolt { Bolt } }
    pub trait Tools { fn spare(&self) -> Nut; }
    --- src/sys/unix.rs
    use crate::names::{Bench, Build, Part, Parts, Spare};
    impl Part { pub fn build(&self) -> crate::parts::Nut { todo!() } }
    impl Build for Spare {}
    impl crate::tools::Tools for Bench { fn spare(&self) -> crate::parts::Nut { todo!() } }
    impl Parts for crate::parts::Nut { type Target = Part; fn deref(&self) -> &Part { todo!() } }
    --- src/adopted.rs
    impl<T: crate::names::Build> crate::tools::Turn for T {}
    impl Default for crate::names::Spare { fn default() -> Self { todo!() } }
    macro_rules! spare { ($e:expr) => { match $e { Ok(v) => v, Err(e) => return } } }
    --- src/maker/inner.rs
    use super::*;
    pub fn spare() -> impl Sized { crate::parts::make().turn() }
    pub fn turn(part: Result<super::super::parts::Nut, ()>) { spare!(part).build().turn(); }
    --- tests/globs.rs
    use shop::maker::*;
    fn work(all: Vec<shop::parts::Nut>) { all.spare().make().build(); shop::maker::inner::spare().build(); }
    --- tests/paths.rs
    fn work() { shop::parts::make().build().turn(); let part: shop::names::Part = Default::default(); }
    fn other(all: shop::names::Bench) { all.spare(); std::env::args().spare(); shop::parts::make().turn(); }
    --- tests/unnamed.rs
    use shop::tools::Tools as _;
"""

PROJECTS = {
    "python": Project(
        split_files(PYTHON),
        [
            *("shop/tools.py", "tools.py", "shop/kit/parts.py", "shop/kit/__init__.py", "shop/maker/__init__.py"),
            *("shop/parts.pyi", "web/more.py", "tests/unit/conftest.py", "__init__.py", "shop.py"),
        ],
    ),
    "typescript": Project(
        split_files(TYPESCRIPT), ["web/tools.ts", "web/tools/index.js", "web/old.ts", "web/Bolt.vue", "web/more.d.ts"]
    ),
    "go": Project(split_files(GO), ["tools/tools.go", "parts/a.go", "parts/a_test.go", "bench/a_linux.go", "a.go"]),
    "java": Project(split_files(JAVA), ["shop/tools/Maker.java", "shop/bench/Nut.java", "test/shop/parts/Bolt.java"]),
    "csharp": Project(split_files(CSHARP), ["Shop/A.cs", "Shop/Nut.cs", "Yard/Parts.cs", "Loose.cs"]),
    "rust": Project(split_files(RUST), ["src/tools.rs", "src/parts/mod.rs", "src/main.rs", "src/maker/more.rs"]),
    "rust impls": Project(split_files(RUST_IMPLS), ["src/tools/mod.rs", "src/maker.rs", "src/bench.rs"]),
}
