from tests.resolve.helpers import build, edges


def own_calls(graph, *labels):
    return {pair for pair in edges(graph, *labels) if not pair[1].startswith("external:")}


def test_a_registration_constructs_the_implementation_unless_it_is_given_a_factory():
    graph = build("""
        --- Setup.cs
        interface IMail {}
        class Smtp : IMail { public Smtp(string host) {} }
        class Store<T> {}
        class Keyed : IMail {}
        class Clock {}
        class Timing { public Task InvokeAsync(HttpContext context) => null; }
        static class Setup {
            static void Add(IServiceCollection services, IApplicationBuilder app) {
                services.AddScoped<IMail, Smtp>().AddSingleton(typeof(Store<>)).AddKeyedTransient<IMail, Keyed>("k");
                services.AddSingleton<Clock>(provider => null);
                app.UseMiddleware<Timing>();
            }
        }
    """)
    assert {made for _, made in own_calls(graph, "INSTANTIATES")} == {"Smtp", "Store", "Keyed", "Timing"}
    assert own_calls(graph, "CALLS") == {("Setup.Add", "Smtp.Smtp"), ("Setup.Add", "Timing.InvokeAsync")}


def test_a_message_reaches_the_handlers_of_its_type():
    graph = build("""
        --- Orders.cs
        using MediatR;
        class Create { public record Command : IRequest<int>; }
        class Cancel { public record Command : IRequest<int>; }
        record Placed : INotification;
        record Once<T>(T Inner) : IRequest<int>;
        class Orders : IRequestHandler<Create.Command, int>, IRequestHandler<Cancel.Command, int> {
            public Task<int> Handle(Create.Command command, CancellationToken token) => null;
            public Task<int> Handle(Cancel.Command command, CancellationToken token) => null;
        }
        class OnceHandler<T> : IRequestHandler<Once<T>, int> { public Task<int> Handle(Once<T> once) => null; }
        abstract class Listener<T> : INotificationHandler<T> { public Task Handle(T message) => null; }
        class Mail : Listener<Placed> {}
        class Ledger : INotificationHandler<Placed> { public Task Handle(Placed placed) => null; }
        class Desk(IMediator mediator, Socket socket) {
            void Stop(Cancel.Command command) => mediator.Send(command);
            void Retry() { IRequest<int> again = new Once<int>(1); mediator.Send(again); }
            void Place() => Raise(new Placed());
            void Raise(INotification message) => mediator.Publish(message);
            void Unrelated() => socket.Send(new Create.Command());
        }
    """)
    assert own_calls(graph, "CALLS") == {
        ("Desk.Stop", "Orders.Handle#2"),
        ("Desk.Retry", "OnceHandler.Handle"),
        ("Desk.Place", "Desk.Raise"),
    }
    assert edges(graph, "PUBLISHES") == {("Desk.Place", "Placed")}
    assert edges(graph, "CONSUMES") == {("Listener.Handle", "Placed"), ("Ledger.Handle", "Placed")}
    assert [(gap.cause, gap.line, gap.hides) for gap in graph.gaps] == [("runtime_value", 18, ("PUBLISHES",))]


def test_a_class_that_a_framework_finds_by_scanning_is_a_hook():
    graph = build("""
        --- Rules.cs
        using FluentValidation;
        class Rules : AbstractValidator<int> {}
        class Mapping : Profile {}
        class Plain : Exception {}
    """)
    assert {each.properties["name"] for each in graph.nodes if each.properties.get("is_hook")} == {"Rules", "Mapping"}
