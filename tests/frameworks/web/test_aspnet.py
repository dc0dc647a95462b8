import pytest

from tests.resolve.helpers import build, edges, names


def routes(graph):
    """Each route's name, with its handler's if it has one."""
    name = names(graph)
    handlers = {edge.target: name[edge.source] for edge in graph.edges if edge.label == "HANDLES"}
    return {each.properties["name"]: handlers.get(each.id) for each in graph.nodes if each.label == "Route"}


def test_attribute_routes_combine_with_their_controller_and_its_bases():
    graph = build("""
        --- Api.cs
        using Microsoft.AspNetCore.Mvc;
        [ApiController, Route("api/[controller]")]
        public abstract class Base : ControllerBase {
            [HttpGet("count")] public virtual int Count() => 0;
            [HttpGet("ping")] public void Ping() {}
        }
        public class DoorsController : Base {
            const string One = "{id:int}";
            [HttpGet] public void List() {}
            [HttpGet(One, Name = "door"), HttpDelete(One)] public void Door(int id) {}
            [HttpPost, HttpPut, Route("[action]")] public void LockAsync() {}
            [HttpGet("~/status")] public void Status() {}
            [AcceptVerbs("GET", "HEAD", Route = "key")] public void Key() {}
            public override int Count() => 1;
            [NonAction] public void Helper() {}
            void Hidden() {}
        }
        --- Game.cs
        namespace Game;
        public class HttpGetAttribute(string url) : Attribute {}
        public class PadController { [HttpGet("press")] public void Press() {} }
    """)
    assert routes(graph) == {
        "GET /api/Doors": "DoorsController.List",
        "GET /api/Doors/{id:int}": "DoorsController.Door",
        "DELETE /api/Doors/{id:int}": "DoorsController.Door",
        "POST /api/Doors/Lock": "DoorsController.LockAsync",
        "PUT /api/Doors/Lock": "DoorsController.LockAsync",
        "GET /status": "DoorsController.Status",
        "GET /api/Doors/key": "DoorsController.Key",
        "HEAD /api/Doors/key": "DoorsController.Key",
        "GET /api/Doors/count": "DoorsController.Count",
        "GET /api/Doors/ping": "Base.Ping",
    }


def test_conventional_routes_reach_the_actions_of_their_own_application():
    graph = build("""
        --- Web/Web.csproj
        <Project Sdk="Microsoft.NET.Sdk.Web" />
        --- Web/Program.cs
        var app = WebApplication.CreateBuilder(args).Build();
        app.MapControllerRoute("areas", "{area:exists}/{controller}/{action}");
        app.MapControllerRoute("news", "news/{*slug}", defaults: new { controller = "Home", action = "News" });
        app.UseEndpoints(endpoints => endpoints.MapDefaultControllerRoute());
        --- Web/Home.cs
        using Microsoft.AspNetCore.Mvc;
        public class HomeController : Controller {
            public void News() {}
            [HttpPost, ActionName("Send")] public void Submit() {}
            [HttpGet("about")] public void About() {}
            public override void OnActionExecuting(ActionExecutingContext context) {}
        }
        [Area("Admin")] public class UsersController : Controller { [HttpGet] public void Index() {} }
        --- Other/Other.csproj
        <Project Sdk="Microsoft.NET.Sdk.Web" />
        --- Other/Lost.cs
        public class LostController : Microsoft.AspNetCore.Mvc.Controller { public void Index() {} }
    """)
    assert routes(graph) == {
        "GET /Admin/Users/Index": "UsersController.Index",
        "ANY /news/{*slug}": "HomeController.News",
        "ANY /Home/News/{id?}": "HomeController.News",
        "POST /Home/Send/{id?}": "HomeController.Submit",
        "GET /about": "HomeController.About",
    }


def test_minimal_apis_follow_groups_through_extension_methods_and_interfaces():
    graph = build("""
        --- Program.cs
        var app = WebApplication.CreateBuilder(args).Build();
        app.MapGet("/", Doors.List);
        var api = app.MapGroup("api").HasApiVersion(1.0);
        api.Secured("doors").MapDoors();
        api.Secured("keys").MapMethods("/{id}/", ["PUT", "PATCH"], Doors.Open);
        foreach (var each in app.Services.GetServices<IEndpoint>()) each.Map(api);
        app.MapHealthChecks("/health");
        api.MapPost("knock", () => Doors.Open(1));
        new Atlas().MapGet("/not-a-route", Doors.List);
        --- Doors.cs
        static class Doors {
            public static RouteGroupBuilder Secured(this IEndpointRouteBuilder parent, string name) =>
                parent.MapGroup("/secure").RequireAuthorization();
            public static void MapDoors(this IEndpointRouteBuilder doors) {
                doors.MapGet("/", List).WithName("list");
                doors.MapPost("{id}/open", Open);
            }
            public static void List() {}
            public static void Open(int id) {}
        }
        interface IEndpoint { void Map(IEndpointRouteBuilder app); }
        class Bell : IEndpoint { public void Map(IEndpointRouteBuilder app) => app.MapDelete("bell", Doors.List); }
        class Porch : ICarterModule {
            public void AddRoutes(IEndpointRouteBuilder app) => app.MapPut("porch", Doors.List);
        }
        class Atlas { public void MapGet(string name, Action action) {} }
    """)
    assert routes(graph) == {
        "GET /": "Doors.List",
        "GET /api/secure": "Doors.List",
        "POST /api/secure/{id}/open": "Doors.Open",
        "PUT /api/secure/{id}": "Doors.Open",
        "PATCH /api/secure/{id}": "Doors.Open",
        "DELETE /api/bell": "Doors.List",
        "PUT /porch": "Doors.List",
        "ANY /health": None,
        "POST /api/knock": "<POST /api/knock>",
    }
    assert ("<POST /api/knock>", "Doors.Open") in edges(graph, "CALLS")
    assert not graph.gaps


def test_what_is_not_followed_is_a_gap():
    graph = build("""
        --- Program.cs
        var app = WebApplication.Create();
        app.MapRazorPages();
        app.MapGet(args[0], () => "");
        options.Conventions.Add(new RouteTokenTransformerConvention(new Slugs()));
        class Plugin { void Map(IEndpointRouteBuilder group) => group.MapGet("/loose", Map); }
    """)
    assert sorted(gap.line for gap in graph.gaps if "Route" in gap.hides) == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("body", "spelled"),
    [('Regex.Replace(value.ToString(), "([a-z])([A-Z])", "$1-$2").ToLower()', "gift-card"), ("Scramble(value)", "{?}")],
)
def test_a_transformer_respells_tokens_and_the_parameters_that_name_it(body, spelled):
    graph = build(f"""
        --- Program.cs
        using Microsoft.AspNetCore.Mvc;
        options.Conventions.Add(new RouteTokenTransformerConvention(new Slugs()));
        WebApplication.Create().MapControllerRoute("all", "{{controller}}/{{action:slugs}}");
        class Slugs : IOutboundParameterTransformer {{ public string TransformOutbound(object value) => {body}; }}
        public class ShopController : Controller {{
            [HttpGet("api/[action]")] public void GiftCard() {{}}
            [HttpPost] public void GiftCard(int id) {{}}
        }}
    """)
    assert set(routes(graph)) == {f"GET /api/{spelled}", f"POST /Shop/{spelled}"}
