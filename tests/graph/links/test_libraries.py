import pytest

from codewitness.graph.links.versions import rules_out
from codewitness.graph.ports import Package
from tests.graph.links.helpers import joined, libraries, library_edges
from tests.resolve.helpers import check_calls

METERS = """
    --- pyproject.toml
    [project]
    name = "Acme_Meters"
    --- src/meters/__init__.py
    from .core import Meter, open_meter
    from .units import *
    --- src/meters/units.py
    def to_kwh(): ...
    --- src/meters/core.py
    class Base:
        def reset(self): ...
    class Meter(Base):
        def __init__(self): ...
        def read(self): ...
    def open_meter() -> Meter: ...
"""
BILLING = """
    --- requirements.txt
    acme-meters
    --- bill.py
    import meters
    class Gas(meters.Meter):
        def read(self): self.reset()
    def make(): return meters.Meter()
    def chained(): meters.open_meter().read()
    def starred(): return [meters.to_kwh]
"""


def test_python_is_joined_through_reexports_bases_and_results():
    assert library_edges(joined(meters=METERS, billing=BILLING)) == {
        ("bill.py", "IMPORTS", "src/meters/__init__.py"),
        ("Gas", "REFERENCES", "Meter"),
        ("Gas", "INHERITS_FROM", "Meter"),
        ("Gas.read", "OVERRIDES", "Meter.read"),
        ("Gas.read", "CALLS", "Base.reset"),
        ("make", "INSTANTIATES", "Meter"),
        ("make", "CALLS", "Meter.__init__"),
        ("chained", "CALLS", "open_meter"),
        ("chained", "CALLS", "Meter.read"),
        ("starred", "REFERENCES", "to_kwh"),
    }


def test_a_module_of_the_same_name_from_another_package_is_not_joined():
    assert not library_edges(joined(meters=METERS, billing=BILLING.replace("acme-meters", "meters")))


def test_two_providers_of_a_package_give_a_gap_and_no_link():
    system = joined(meters=METERS, fork=METERS, billing=BILLING)
    assert not library_edges(system)
    assert [(each.project, each.gap.cause) for each in system.doubts] == [
        ("billing", "ambiguous_link"),
        ("fork", "unread_link"),
        ("meters", "unread_link"),
    ]


OTHERS = {
    "npm": (
        """
        --- package.json
        {"name": "@acme/kit", "exports": {"./tools/*": "./dist/tools/*.js"}}
        --- src/tools/all.ts
        export * from "../saw";
        --- src/saw.ts
        export class Saw { cut() {} }
        export async function borrow(): Promise<Saw> { return new Saw(); }
        """,
        """
        --- package.json
        {"dependencies": {"@acme/kit": "1"}}
        --- a.ts
        import { borrow } from "@acme/kit/tools/all";
        async function work() { (await borrow()).cut(); }
        """,
    ),
    "go": (
        """
        --- go.mod
        module acme.dev/kit/v2
        --- tools/saw.go
        package tools
        type Saw struct{}
        func Borrow() (*Saw, error) { return nil, nil }
        --- tools/cut.go
        package tools
        func (s *Saw) Cut() {}
        """,
        """
        --- go.mod
        module acme.dev/shop
        require acme.dev/kit/v2 v2.0.0
        --- a.go
        package shop
        import ("acme.dev/kit/v2/tools"; rival "rival.dev/kit/v2/tools")
        func work() { saw, _ := tools.Borrow(); saw.Cut() }
        func decoy() { rival.Borrow() }
        """,
    ),
    "gradle": (
        """
        --- build.gradle
        group = 'dev.acme'
        --- Saw.java
        package dev.acme;
        public class Saw { public static Saw borrow() { return null; } public void cut(int a) {} public void cut() {} }
        """,
        """
        --- build.gradle
        implementation 'dev.acme:kit:1'
        --- A.java
        import dev.acme.*;
        import org.other.*;
        class A { void work() { Saw.borrow().cut(1); } }
        """,
    ),
    "cargo": (
        """
        --- Cargo.toml
        [package]
        name = "acme-kit"
        --- src/lib.rs
        mod saw;
        pub use saw::{borrow, Saw};
        --- src/saw.rs
        pub struct Saw;
        impl Saw { pub fn cut(&self) {} }
        pub fn borrow() -> Saw { Saw }
        """,
        """
        --- Cargo.toml
        [dependencies]
        acme-kit = "1"
        --- src/main.rs
        use acme_kit::Saw;
        fn work() { acme_kit::borrow().cut(); }
        """,
    ),
    "nuget": (
        """
        --- Acme.Kit.csproj
        <Project />
        --- Saw.cs
        namespace Acme.Tools;
        public class Saw { public static Saw Borrow() => null; public void Cut() {} }
        """,
        """
        --- Shop.csproj
        <Project><ItemGroup><PackageReference Include="acme.kit" Version="1" /></ItemGroup></Project>
        --- A.cs
        using Acme.Tools;
        class A { void work() { Saw.Borrow().Cut(); } }
        """,
    ),
}


@pytest.mark.parametrize("ecosystem", OTHERS)
def test_a_method_of_what_a_library_returns_is_joined(ecosystem):
    edges = library_edges(joined(kit=OTHERS[ecosystem][0], shop=OTHERS[ecosystem][1]))
    calls = [(source, target) for source, relationship, target in edges if relationship == "CALLS"]
    assert sorted((a.rpartition(".")[2], b.rpartition(".")[2].lower()) for a, b in calls) == [
        ("work", "borrow"),
        ("work", "cut"),
    ]


@pytest.mark.parametrize(
    ("ecosystem", "wanted", "is_ruled_out"),
    [
        ("pypi", ">=2.1,<3", False),
        ("pypi", "==1.9", True),
        ("pypi", "not a version", False),
        ("npm", "^2.0.0", False),
        ("npm", "~2.0.0", True),
        ("npm", "^1.0.0", True),
        ("npm", "workspace:*", False),
        ("cargo", "2", False),
        ("maven", "2.3", False),
        ("maven", "2.2.0", True),
    ],
)
def test_a_pin_is_compared_by_the_rules_of_its_ecosystem(ecosystem, wanted, is_ruled_out):
    assert rules_out(Package(ecosystem, "a", wanted, ""), Package(ecosystem, "a", "2.3.0", "")) is is_ruled_out


def test_a_go_import_of_another_module_with_the_same_ending_is_not_ours():
    library = "--- go.mod\nmodule example.com/{}/shop\n--- pkg/log/log.go\npackage log\nfunc Info() {{}}\n"
    ours = """
        --- go.mod
        module example.com/ours/shop
        require example.com/theirs/shop v1.0.0
        --- pkg/log/log.go
        package log
        func Info() {}
        --- main.go
        package main
        import "example.com/theirs/shop/pkg/log"
        func main() { log.Info() }  // calls: external:example.com/theirs/shop/pkg/log.Info
    """
    check_calls(ours)
    assert not library_edges(joined(ours=ours, fork=library.format("fork")))
    assert ("main", "CALLS", "Info") in library_edges(joined(ours=ours, theirs=library.format("theirs")))


def test_an_inherited_method_is_called_on_an_untyped_parameter():
    library = '--- pyproject.toml\n[project]\nname = "doors"\n--- doors.py\nclass Door:\n    def close(self): ...\n'
    user = """
        --- requirements.txt
        doors
        --- a.py
        from doors import Door
        class Gate(Door): ...
        class Lid: ...
        def leave(gate): gate.close()
        def cover(lid): lid.close()
        leave(Gate()), cover(Lid())
    """
    edges = library_edges(joined(library=library, user=user))
    assert {source for source, _, target in edges if target == "Door.close"} == {"leave"}


def test_an_inherited_method_is_called_through_getattr():
    library = '--- pyproject.toml\n[project]\nname = "doors"\n--- doors.py\nclass Door:\n    def close(self): ...\n'
    user = """
        --- requirements.txt
        doors
        --- a.py
        from doors import Door
        class Gate(Door): ...
        def leave(gate: Gate):
            shut = getattr(gate, "close", None)
            shut()
    """
    assert ("leave", "CALLS", "Door.close") in library_edges(joined(library=library, user=user))


@pytest.mark.parametrize("ecosystem", OTHERS)
def test_an_import_with_no_requirement_is_a_gap_of_the_provider(ecosystem):
    kit, shop = OTHERS[ecosystem]
    assert not joined(kit=kit, shop=shop).doubts
    system = joined(kit=kit, shop="\n        ---" + shop.split("---")[2])
    assert [(each.project, each.gap.cause) for each in system.doubts] == [("kit", "unread_link")]


def test_a_name_that_is_only_a_type_is_exported_too():
    kit = OTHERS["npm"][0] + "export interface Blade {}\n"
    shop = OTHERS["npm"][1] + 'import { Blade } from "@acme/kit/tools/all"; class Steel implements Blade {}\n'
    assert ("Steel", "IMPLEMENTS", "Blade") in library_edges(joined(kit=kit, shop=shop))


def test_a_result_is_followed_through_a_question_mark():
    kit = OTHERS["cargo"][0].replace("-> Saw { Saw }", "-> Result<Saw, ()> { Ok(Saw) }")
    shop = OTHERS["cargo"][1].replace("borrow()", "borrow()?")
    assert ("work", "CALLS", "cut") in library_edges(joined(kit=kit, shop=shop))


def test_an_extension_method_is_linked_or_else_is_a_gap():
    kit = (
        OTHERS["nuget"][0]
        + "static class E { static void AddSaw(this IServices s) {} static void Saw(this string s) {} }"
    )
    shop = (
        OTHERS["nuget"][1]
        + """class B {
          void Named(WebApplicationBuilder builder) { builder.Services.AddSaw(); }
          void Typed(string plank) { plank.Saw(); }
          void Unsure(Plank plank) { plank.Saw(); }
        }
    """
    )
    system = joined(kit=kit, shop=shop)
    calls = {(source, target) for source, _, target in library_edges(system) if ".E." in target}
    assert calls == {("B.Named", "Acme.Tools.E.AddSaw"), ("B.Typed", "Acme.Tools.E.Saw")}
    assert [each.gap.holder for each in libraries(system).doubts()] == ["Function:A.cs:B.Unsure"]


def test_a_type_of_go_with_the_methods_of_a_librarys_interface_is_a_gap():
    kit = OTHERS["go"][0] + "type Blade interface { Sharpen() }\n"
    shop = OTHERS["go"][1] + "type steel struct{}; type wood struct{}; func (s steel) Sharpen() {}\n"
    [doubt] = libraries(joined(kit=kit, shop=shop)).doubts()
    assert (doubt.gap.reason, doubt.gap.names) == ("`steel` has the methods of `Blade`", ("Blade", "Sharpen"))
