from tests.resolve.helpers import build, check_calls, edges, node


def test_a_partial_class_is_one_node_with_the_members_and_bases_of_its_parts():
    graph = check_calls("""
        --- Cart.Tax.cs
        namespace Shop.Carts { public partial class Cart : IDisposable {
            int Tax() => Total();  // calls: Shop.Carts.Cart.Total
        } }
        --- Cart.cs
        namespace Shop.Carts;
        public interface IPriced { int Total(); }
        /// <summary>Holds an <see cref="IPriced"/> order.</summary>
        public partial class Cart : IPriced {
            public int Total() => Tax();  // calls: Shop.Carts.Cart.Tax
        }
    """)
    assert node(graph, "Shop.Carts.Cart")["path"] == "Cart.cs"
    assert node(graph, "Shop.Carts.Cart")["docstring"] == "Holds an IPriced order."
    assert not node(graph, "Shop.Carts.Cart.Tax")["is_public"]
    assert ("Shop.Carts.Cart", "Shop.Carts.Cart.Tax") in edges(graph, "DEFINES")
    assert edges(graph, "IMPLEMENTS") == {
        ("Shop.Carts.Cart", "Shop.Carts.IPriced"),
        ("Shop.Carts.Cart", "external:System.IDisposable"),
    }


def test_overrides_follow_type_arguments_explicit_implementations_and_not_hiding():
    graph = build("""
        --- Handlers.cs
        interface IHandler { void Handle(object message); }
        interface IHandler<T> : IHandler {
            void Handle(T message);
            void IHandler.Handle(object message) {}
        }
        class Both : IHandler<int>, IHandler<string> {
            public void Handle(int message) {}
            public void Handle(string message) {}
            public void Handle(bool message) {}
        }
        abstract class Shape { public abstract int Area { get; } public virtual void Draw() {} }
        class Dot : Shape { public override int Area => 0; public new void Draw() {} }
    """)
    assert edges(graph, "INHERITS_FROM") == {("IHandler#2", "IHandler"), ("Dot", "Shape")}
    assert edges(graph, "IMPLEMENTS") == {("Both", "IHandler#2")}
    assert edges(graph, "OVERRIDES") == {
        ("IHandler.Handle#3", "IHandler.Handle"),
        ("Both.Handle", "IHandler.Handle#2"),
        ("Both.Handle#2", "IHandler.Handle#2"),
        ("Dot.Area", "Shape.Area"),
    }


def test_properties_indexers_operators_attributes_and_method_names_are_references():
    graph = build("""
        --- Money.cs
        class AuditedAttribute(string why) : Attribute {}
        class Money {
            public int Cents { get; set; }
            public int Euros => Round(Cents);
            public int this[int place] => 0;
            public static Money operator +(Money left, Money right) => left;
            static int Round(int cents) => 0;
            static int Round(string text) => 0;
            [Audited("tax")] void Use(Money other, string[] texts) {
                _ = (other + this).Euros + other[0];
                texts.Select(Round);
            }
        }
    """)
    assert {target for source, target in edges(graph, "REFERENCES") if source == "Money.Use"} == {
        "AuditedAttribute", "Money", "Money.Euros", "Money.this[]", "Money.operator +", "Money.Round#2",
    }  # fmt: skip
    assert ("Money.Euros", "Money.Round") in edges(graph, "CALLS")
    assert node(graph, "Money.Cents")["kind"] == "field"


def test_a_using_imports_the_files_that_are_used_from_the_project_that_is_referenced():
    graph = build("""
        --- A/A.csproj
        <Project />
        --- A/Cart.cs
        namespace Shop; public class Cart {}
        --- B/B.csproj
        <Project />
        --- B/Cart.cs
        namespace Shop; public class Cart {}
        --- B/Unused.cs
        namespace Shop; public class Unused {}
        --- Web/Web.csproj
        <Project><ItemGroup><ProjectReference Include="../B/B.csproj" /></ItemGroup></Project>
        --- Web/Page.cs
        using Shop;
        using Serilog;
        class Page { Cart cart; }
    """)
    assert edges(graph, "IMPORTS") == {("Web.Page", "B.Cart"), ("Web.Page", "external:Serilog")}


def test_tests_are_known_by_attribute_or_by_project():
    graph = build("""
        --- Cart.cs
        class Checks { [Fact] void X() {} [TestCase(1)] void N(int n) {} [TestMethod] void M() {} void Plain() {} }
        --- Specs/Specs.csproj
        <Project><ItemGroup><PackageReference Include="xunit" /></ItemGroup></Project>
        --- Specs/Helper.cs
        class Helper {}
    """)
    assert all(node(graph, name)["is_test"] for name in ("Checks.X", "Checks.N", "Checks.M", "Helper"))
    assert not node(graph, "Checks.Plain")["is_test"]


def test_branches_that_clash_and_an_unclosed_bracket_cost_no_other_method():
    check_calls("""
        --- Clash.cs
        class Clash {
        #if NEW
            void Run(int a) {
        #else
            void Run() {
        #endif
                Stop();  // calls: Clash.Stop
            }
            void Stop() {}
        }
        --- Broken.cs
        class Broken {
            void First() {
                Last(1,
            }
            void Last() {
                First();  // calls: Broken.First
            }
        }
    """)


def test_thrown_and_caught_exceptions():
    graph = build("""
        --- Till.cs
        class Empty : Exception {}
        class Till {
            int Take(int? cash) => cash ?? throw new Empty();
            void Close() { try { Take(1); } catch (Empty) { throw new IOException(); } }
        }
    """)
    assert edges(graph, "RAISES") == {("Till.Take", "Empty"), ("Till.Close", "external:System.IO.IOException")}
    assert edges(graph, "CATCHES") == {("Till.Close", "Empty")}
