from tests.resolve.helpers import build


def injected(text):
    graph = build(text)
    name = {node.id: node.properties["name"] for node in graph.nodes}
    found = (edge for edge in graph.edges if edge.label == "INJECTS")
    return {(name[edge.source], slot, name[edge.target]) for edge in found for slot in edge.properties["slots"]}


def test_spring_fills_constructors_marked_members_and_lomboks_fields():
    assert injected("""
        --- Shop.java
        import java.time.Clock;
        class Stock {}
        @Service class Orders { Orders(Stock stock) {} @Autowired Clock clock; Stock spare; }
        @Service @RequiredArgsConstructor class Bills { final Stock stock; final Stock own = null; Stock later; }
        class Line { Line(Stock stock) {} @Inject void use(Clock clock) {} }
    """) == {
        ("Orders", "stock: Stock", "Stock"),
        ("Orders", "clock: Clock", "Clock"),
        ("Bills", "stock: Stock", "Stock"),
        ("Line", "clock: Clock", "Clock"),
    }


def test_without_annotations_a_service_among_the_parameters_tells():
    assert injected("""
        --- Shop.cs
        interface IMail {}
        class Money {}
        class Orders(IMail mail, Money limit) {}
        class Price { public Price(Money amount, IEnumerable<Money> parts) {} }
    """) == {("Orders", "mail: IMail", "IMail"), ("Orders", "limit: Money", "Money")}


def test_fastapi_gives_a_function_what_its_providers_make():
    assert injected("""
        --- app.py
        from fastapi import Depends
        def session(): ...
        def role(name): return lambda: name
        def show(number: int, db=Depends(session), user=Depends(role("admin"))): ...
    """) == {("show", "db: session", "session"), ("show", "user: role('admin')", "role")}
