from tests.resolve.helpers import check_calls, node


def test_new_takes_a_value_and_a_method_takes_type_parameters():
    graph = check_calls("""
        --- go.mod
        module example.test/app
        --- app.go
        package app
        type Box struct{}
        func limit() int { return 3 }
        func (b Box) Open() {}
        // Keep holds on.
        func (b Box) Keep[T ~[]E | any, E any](x T) T {
            limit()                 // calls: app.limit
            return x
        }
        func Use(b Box) {
            _ = Config{Limit: new(limit() + 1)} // calls: app.limit
            _ = new(Box)            // calls: app.Box
            made := new(Box{})
            made.Open()             // calls: app.Box.Open
            b.Keep(b).Open()        // calls: app.Box.Keep app.Box.Open
        }
    """)
    keep = node(graph, "app.Box.Keep")
    assert (keep["docstring"], keep["signature"]) == ("Keep holds on.", "func (b Box) Keep[T ~[]E | any, E any](x T) T")
    assert not [gap for gap in graph.gaps if gap.cause == "syntax_error"]


def test_new_of_a_call_is_read_when_it_is_the_only_newer_syntax():
    check_calls("""
        --- app.go
        package app
        func limit(n int) int { return 3 }
        func Use(n int) {
            _ = new(limit(n)) // calls: app.limit
        }
    """)
