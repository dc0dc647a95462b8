import pytest

from tests.resolve.helpers import check_calls

SHAPES = """
--- go.mod
module example.com/app
--- shapes.go
package app
type Circle struct{ Inner *Square }
type Square struct{}
func (c *Circle) Area() int { return 0 }
func (Square) Area() int { return 0 }
func circle() *Circle { return nil }
func both() (Circle, Square, error) { panic(1) }
--- use.go
package app
"""
CIRCLE, SQUARE = "app.Circle.Area", "app.Square.Area"

RULES = {
    "fields, parameters and results": f"""
        func use(c *Circle, rest ...Square) (named Square) {{
            c.Area()        // calls: {CIRCLE}
            c.Inner.Area()  // calls: {SQUARE}
            rest[0].Area()  // calls: {SQUARE}
            named.Area()    // calls: {SQUARE}
            (*c).Area()     // calls: {CIRCLE}
            Square.Area(named)  // calls: {SQUARE}
            circle().Area() // calls: app.circle {CIRCLE}
            return
        }}""",
    "several results": f"""
        func use() {{
            a, b, err := both()
            a.Area()     // calls: {CIRCLE}
            b.Area()     // calls: {SQUARE}
            err.Error()  // calls: external:error.Error
        }}""",
    "blocks hide names from their declaration on": f"""
        func use(x Circle) {{
            if x := x.Inner; x != nil {{
                x.Area()  // calls: {SQUARE}
            }}
            x.Area()      // calls: {CIRCLE}
            circle()      // calls: app.circle
            circle := Square{{}}
            circle.Area() // calls: {SQUARE}
        }}""",
    "a second short declaration only assigns": """
        type Shape interface{ Area() int }
        func use(shape Shape) {
            shape, other := circle(), 1
            shape.Area()  // calls: app.Shape.Area
        }""",
    "loops, maps and channels": f"""
        type Index map[Circle][]*Square
        func use(index Index, in chan Circle, each func(yield func(Square) bool)) {{
            for key, list := range index {{
                key.Area()         // calls: {CIRCLE}
                list[1:][0].Area() // calls: {SQUARE}
            }}
            if list, ok := index[Circle{{}}]; ok {{
                list[0].Area()     // calls: {SQUARE}
            }}
            for c := range in {{ c.Area() }}    // calls: {CIRCLE}
            for s := range each {{ s.Area() }}  // calls: {SQUARE}
            select {{
            case c, ok := <-in:
                c.Area()           // calls: {CIRCLE}
            }}
        }}""",
    "type switches and assertions": f"""
        func use(x any) {{
            switch v := x.(type) {{
            case *Circle:
                v.Area()  // calls: {CIRCLE}
            case Square:
                v.Area()  // calls: {SQUARE}
            }}
            x.(Square).Area()  // calls: {SQUARE}
            c, ok := x.(*Circle)
            c.Area()           // calls: {CIRCLE}
        }}""",
    "the shallowest embedded member wins": f"""
        type Deep struct{{ Circle }}
        type Both struct {{ Deep; *Square }}
        func use(b Both) {{
            b.Area()        // calls: {SQUARE}
            b.Deep.Area()   // calls: {CIRCLE}
            b.Inner.Area()  // calls: {SQUARE}
        }}""",
    "an alias has the methods, and a new type only the fields": f"""
        type Same = Circle
        type Other Circle
        func (Other) Area() int {{ return 1 }}
        func use(s Same, o Other) {{
            s.Area()        // calls: {CIRCLE}
            o.Area()        // calls: app.Other.Area
            o.Inner.Area()  // calls: {SQUARE}
        }}""",
    "a conversion is no call": """
        type Level int
        const ( Low Level = iota; High
        )
        func (Level) Name() string { return "" }
        func use(n int) {
            _ = Level(n)          // calls: nothing
            _ = string([]byte{})  // calls: nothing
            _ = (*Circle)(nil)    // calls: nothing
            Level(n).Name()       // calls: app.Level.Name
            (1 + High).Name()     // calls: app.Level.Name
        }""",
    "literals construct": f"""
        func use() {{
            _ = &Circle{{}}                  // calls: app.Circle
            _ = []Square{{}}                 // calls: nothing
            _ = map[int][]*Square{{1: {{{{}}}}}}  // calls: app.Square
            new(Circle).Area()             // calls: app.Circle {CIRCLE}
            for _, row := range []struct{{ s Square }}{{{{}}}} {{
                row.s.Area()               // calls: {SQUARE}
            }}
        }}""",
    "generics": f"""
        type Shape interface{{ Area() int }}
        type Box[T Shape] struct{{ item T }}
        func (b *Box[E]) Get() E {{
            b.item.Area()  // calls: app.Shape.Area
            return b.item
        }}
        type Crate struct{{ Box[Square] }}
        func First[S ~[]E, E any](list S) E {{ return list[0] }}
        func Make[T any](n int) T {{ panic(n) }}
        func Map[A, B any](list []A, f func(A) B) []B {{ return nil }}
        func use(box Box[*Circle], crate Crate, list []Square) {{
            box.Get().Area()        // calls: app.Box.Get {CIRCLE}
            crate.Get().Area()      // calls: app.Box.Get {SQUARE}
            First(list).Area()      // calls: app.First {SQUARE}
            Make[Square](1).Area()  // calls: app.Make {SQUARE}
            Map(list, func(Square) *Circle {{ return nil }})[0].Area()  // calls: app.Map {CIRCLE}
        }}""",
    "function values": f"""
        type Maker func() Square
        func (Maker) Name() {{}}
        var standard Maker = func() Square {{ panic(1) }}
        func use(area func(), makers map[string]Maker, key string) {{
            area()                // calls: unknown
            makers[key]().Area()  // calls: unknown {SQUARE}
            standard.Name()       // calls: app.Maker.Name
            helper := func() *Circle {{ return nil }}
            helper().Area()       // calls: app.use.helper {CIRCLE}
            var walk func(int)
            walk = func(n int) {{
                walk(n - 1)       // calls: app.use.walk
            }}
            defer func() {{ circle() }}()  // calls: app.circle
        }}""",
    "outside code": f"""
        import ( "net/http"; "net/url"; "slices"; "sync"; "github.com/other/go-lib/v2"
        )
        type Safe struct{{ sync.Mutex }}
        func use(s *Safe, r *http.Request, url *url.URL, v url.Values, list []Square) {{
            s.Lock()             // calls: external:sync.Mutex.Lock
            r.Header.Get("a")    // calls: external:net/http.Header.Get
            v.Get("a")           // calls: external:net/url.Values.Get
            lib.Open().Area()    // calls: external:github.com/other/go-lib/v2.Open
            lib.Head(list).Area()         // calls: external:github.com/other/go-lib/v2.Head unknown
            slices.Clone(list)[0].Area()  // calls: external:slices.Clone {SQUARE}
            append(list, list...)[0].Area()  // calls: external:append {SQUARE}
        }}""",
}


@pytest.mark.parametrize("rule", RULES)
def test_a_call_follows_its_receiver(rule):
    check_calls(SHAPES + RULES[rule])


def test_an_import_goes_by_its_alias_or_the_name_of_its_package():
    check_calls("""
        --- go.mod
        module example.com/app // the service
        --- errors/errors.go
        package errors
        func New() {}
        --- store-v2/open.go
        package store
        func New() {}
        --- dsl/dsl.go
        package dsl
        func Describe() {}
        --- cmd/serve/main.go
        package main
        import (
            "errors"
            own "example.com/app/errors"
            "example.com/app/store-v2"
            . "example.com/app/dsl"
            . "math"
            "gopkg.in/yaml.v3"
        )
        func main() {
            errors.New("")  // calls: external:errors.New
            own.New()       // calls: errors.New
            store.New()     // calls: store.New
            Describe()      // calls: dsl.Describe
            Sqrt(2)         // calls: external:math.Sqrt
            yaml.Marshal(1) // calls: external:gopkg.in/yaml.v3.Marshal
        }
    """)


@pytest.mark.parametrize("head", ["", "\ufeff", "// module wrong\n"])
def test_modules_are_found_by_their_manifests(head):
    check_calls(f"""
--- api/go.mod
{head}module "example.com/api/v2"
replace example.com/old => ../kit
--- kit/go.mod
module example.com/kit
--- kit/log/log.go
package log
func Print() {{}}
--- api/log/log.go
package log
func Print() {{}}
--- api/main.go
package main
import (
    "example.com/api/v2/log"
    kit "example.com/kit/log"
    old "example.com/old/log"
    far "example.com/far/log"
)
func main() {{
    log.Print()  // calls: api.log.Print
    kit.Print()  // calls: kit.log.Print
    old.Print()  // calls: kit.log.Print
    far.Print()  // calls: external:example.com/far/log.Print
}}
""")


def test_without_a_manifest_the_imports_reveal_the_root():
    check_calls("""
        --- errors/errors.go
        package errors
        func New() {}
        --- store/store.go
        package store
        func Open() {}
        --- main.go
        package main
        import "github.com/pkg/errors"
        import "example.com/app/store"
        func main() {
            store.Open()   // calls: store.Open
            errors.Wrap()  // calls: external:github.com/pkg/errors.Wrap
        }
    """)


def test_an_outside_test_package_sees_what_the_inside_one_exports():
    check_calls("""
        --- go.mod
        module example.com/sum
        --- sum.go
        package sum
        func helper() {}
        --- export_test.go
        package sum
        func Helper() { helper() }  // calls: sum.helper
        --- sum_test.go
        package sum_test
        import "example.com/sum"
        func helper() {}
        func TestSum() {
            helper()      // calls: sum_test.helper
            sum.Helper()  // calls: sum.Helper
        }
    """)
