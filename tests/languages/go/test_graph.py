import pytest

from tests.resolve.helpers import build, edges, node


def called_files(graph, caller):
    paths = {each.id: each.properties.get("path") for each in graph.nodes}
    return {paths[edge.target] for edge in graph.edges if edge.label == "CALLS" and paths[edge.source] == caller}


@pytest.mark.parametrize(
    ("path", "head", "expected"),
    [
        ("use.go", "", {"open_windows.go", "open_other.go"}),
        ("use_linux_test.go", "", {"open_other.go"}),
        ("use_windows_arm64.go", "", {"open_windows.go"}),
        ("use.go", "//go:build (darwin || unix) && !cgo", {"open_other.go"}),
        ("use.go", "// +build windows,386 windows,arm", {"open_windows.go"}),
    ],
)
def test_a_call_reaches_the_twins_that_are_built_with_it(path, head, expected):
    twin = "package p\nfunc open() {}\nfunc (File) Lock() {}\n"
    for call in ("open()", "f.Lock()"):
        graph = build(
            {
                "file.go": "package p\ntype File struct{}\n",
                "open_windows.go": twin,
                "open_other.go": f"//go:build !windows\n\n{twin}",
                path: f"{head}\n\npackage p\nfunc use(f File) {{ {call} }}\n",
            }
        )
        assert called_files(graph, path) == expected


def test_a_type_implements_the_interfaces_whose_methods_it_has():
    graph = build("""
        --- go.mod
        module example.com/p
        --- p.go
        package p
        import "io"
        type any = interface{}
        type Saver interface{ Save(data []byte, tags ...interface{}) error }
        type Store interface { Saver; io.Closer }
        type Empty interface{}
        type Number interface { ~int; Close() error }
        type sealed interface{ seal() }
        type Disk struct{}
        func (*Disk) Save([]uint8, ...any) (err error) { return }
        func (Disk) seal() {}
        type Closing struct { *Disk; io.ReadCloser }
        type Hidden struct { Disk; Save int }
        type Wrong struct{}
        func (Wrong) Save(string, ...any) error { return nil }
        func (Wrong) Error() string { return "" }
        --- q/q.go
        package q
        type Stranger struct{}
        func (Stranger) seal() {}
    """)
    implemented = edges(graph, "IMPLEMENTS")
    assert {pair for pair in implemented if not pair[1].startswith("external:io.")} == {
        ("p.Disk", "p.Saver"),
        ("p.Disk", "p.sealed"),
        ("p.Closing", "p.Saver"),
        ("p.Closing", "p.Store"),
        ("p.Closing", "p.sealed"),
        ("p.Hidden", "p.sealed"),
        ("p.Wrong", "external:error"),
    }
    assert ("p.Closing", "external:io.Closer") in implemented
    assert edges(graph, "OVERRIDES") == {("p.Disk.Save", "p.Saver.Save"), ("p.Disk.seal", "p.sealed.seal")}


def test_embedded_outside_types_count_as_far_as_their_methods_are_known():
    graph = build("""
        --- p.go
        package p
        import ( "bufio"; "io"; "example.org/far"
        )
        type Peeker interface { io.Reader; Peek(int) ([]byte, error) }
        type Resetting interface { io.Reader; far.Resetter }
        type Buffered struct{ *bufio.Reader }
        type Remote struct { io.Reader; far.Resetter }
    """)
    own = {pair for pair in edges(graph, "IMPLEMENTS") if not pair[1].startswith("external:")}
    assert own == {("p.Buffered", "p.Peeker"), ("p.Remote", "p.Resetting")}


def test_a_generic_interface_is_implemented_where_one_type_fits_throughout():
    graph = build("""
        --- p.go
        package p
        type Stack[T any] interface { Push(T); Pop() T }
        type List[E any] struct{}
        func (*List[E]) Push(E) {}
        func (*List[X]) Pop() X { panic(1) }
        type Ints struct{}
        func (Ints) Push(int) {}
        func (Ints) Pop() int { return 0 }
        type Mixed struct{}
        func (Mixed) Push(int) {}
        func (Mixed) Pop() string { return "" }
    """)
    assert edges(graph, "IMPLEMENTS") == {("p.List", "p.Stack"), ("p.Ints", "p.Stack")}


def test_embedding_inherits_and_a_method_overrides_the_one_that_it_hides():
    graph = build("""
        --- p.go
        package p
        import "sync"
        type Base struct{}
        func (Base) Run() {}
        type Middle struct{ *Base }
        type Top struct { Middle; sync.Mutex; named Base }
        func (Top) Run() {}
    """)
    assert edges(graph, "INHERITS_FROM") == {
        ("p.Middle", "p.Base"),
        ("p.Top", "p.Middle"),
        ("p.Top", "external:sync.Mutex"),
    }
    assert edges(graph, "OVERRIDES") == {("p.Top.Run", "p.Base.Run")}


@pytest.fixture(scope="module")
def shop():
    return build("""
        --- go.mod
        module example.com/shop
        --- cart/cart.go
        // Package cart holds baskets.
        package cart

        const Limit, reserve = 10, 2
        var names = map[int]string{Limit: "full"}

        // Cart is a basket.
        type Cart struct {
            Count int
            hook  func()
        }
        type Size int
        --- cart/total.go
        package cart

        import "gopkg.in/yaml.v3"

        // Total adds up.
        //go:noinline
        func (c *Cart) Total(tax int,
            extra ...string) (int, error) {
            for range extra {
                if tax > 0 && c.Count > Limit {
                    yaml.Marshal(Size(tax))
                }
            }
            return len(extra), nil
        }
        func fresh() Cart { return Cart{Count: 1, hook: func() { each(fresh) }} }
        func each(any) {}
        --- cart/cart_test.go
        package cart
        func TestTotal() {}
        --- main.go
        package main
        import _ "example.com/shop/cart"
    """)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cart.cart", {"docstring": "Package cart holds baskets.", "language": "go"}),
        ("cart.Cart", {"kind": "struct", "docstring": "Cart is a basket.", "is_public": True, "lines": 4}),
        ("cart.Cart.Count", {"kind": "field", "is_public": True}),
        ("cart.reserve", {"kind": "constant", "is_public": False}),
        ("cart.names", {"kind": "variable"}),
        ("cart.TestTotal", {"kind": "function", "is_test": True}),
        ("external:gopkg.in/yaml.v3.Marshal", {"name": "Marshal", "package": "gopkg.in/yaml.v3"}),
        ("external:len", {"package": "builtin"}),
        (
            "cart.Cart.Total",
            {
                "kind": "method",
                "docstring": "Total adds up.",
                "signature": "func (c *Cart) Total(tax int, extra ...string) (int, error)",
                "parameters": ["tax", "extra"],
                "return_type": "(int, error)",
                "complexity": 4,
                "is_test": False,
            },
        ),
    ],
)
def test_nodes_carry_their_properties(shop, name, expected):
    found = node(shop, name)
    assert {key: found[key] for key in expected} == expected


def test_a_type_defines_its_methods_in_other_files(shop):
    assert ("cart.Cart", "cart.Cart.Total") in edges(shop, "DEFINES")


def test_an_import_reaches_the_files_of_a_package_but_not_its_tests(shop):
    assert edges(shop, "IMPORTS") == {
        ("main", "cart.cart"),
        ("main", "cart.total"),
        ("cart.total", "external:gopkg.in/yaml.v3"),
    }


def test_uses_that_are_no_calls_are_references(shop):
    assert edges(shop, "REFERENCES") >= {
        ("cart.cart", "cart.Limit"),
        ("cart.Cart.Total", "cart.Cart.Count"),
        ("cart.Cart.Total", "cart.Size"),
        ("cart.fresh", "cart.Cart.Count"),
        ("cart.fresh", "cart.fresh.hook"),
        ("cart.fresh.hook", "cart.fresh"),
    }


def test_circular_types_and_broken_code_cost_only_themselves():
    graph = build("""
        --- p.go
        package p
        type A B
        type B A
        type C struct{ *C; D }
        type D struct{ C }
        type E = E
        var x, y = y, x
        func good(a A, c C, e E) { a.f(); c.f(); e.f(); x.f(); last() }
        func last() {}
        func broken( {
    """)
    assert edges(graph, "CALLS") == {("p.good", "p.last")}
