from tests.frameworks.helpers import handlers, lines, route_gaps
from tests.resolve.helpers import build


def go(imported, body):
    head = f'package main\nimport ("net/http"; "{imported}")\nfunc h(w http.ResponseWriter) {{}}\nfunc guard() {{}}\n'
    return build({"go.mod": "module example.com/a", "main.go": head + body})


def test_chi():
    graph = go(
        "github.com/go-chi/chi/v5",
        """
        type Users struct{}
        func (Users) Routes() chi.Router { r := chi.NewRouter(); r.With(guard).Delete("/{id}", h); return r }
        func tags(r chi.Router) { r.Method(http.MethodPut, "/", http.HandlerFunc(h)) }
        func main() {
            r := chi.NewRouter()
            r.Route("/v1", func(r chi.Router) {
                r.Group(func(r chi.Router) { r.Get("/inline", func(w http.ResponseWriter) {}) })
                r.Route("/tags", tags)
                r.Mount("/users", Users{}.Routes())
            })
        }""",
    )
    assert handlers(graph) == {"GET /v1/inline main.<GET /inline>", "PUT /v1/tags/ h", "DELETE /v1/users/{id} h"}
    assert not route_gaps(graph)


def test_of_two_functions_given_to_a_wrapper_the_handler_takes_the_request():
    graph = go(
        "github.com/go-chi/chi/v5",
        """
        func home(r *http.Request) error { return nil }
        func page(view func(*http.Request) error, level func()) http.HandlerFunc { return nil }
        func main() { chi.NewRouter().Get("/", page(home, guard)) }""",
    )
    assert handlers(graph) == {"GET / home"}


def test_echo_groups_in_fields_and_behind_an_interface():
    graph = go(
        "github.com/labstack/echo/v4",
        """
        type Server struct { api *echo.Group; admin *echo.Group }
        type Part interface { Register(g *echo.Group) }
        type Shop struct{}
        func (Shop) Register(g *echo.Group) { g.POST("/buy", h) }
        func (s *Server) routes(part Part) { s.api.GET("/a", h, guard); part.Register(s.admin.Group("/shop")) }
        func main() { e := echo.New(); s := &Server{api: e.Group("/api")}; s.admin = s.api.Group("/admin") }""",
    )
    assert handlers(graph) == {"GET /api/a h", "POST /api/admin/shop/buy h"}
    assert not route_gaps(graph)


def test_a_mux_is_mounted_through_the_middleware_around_it():
    graph = go(
        "example.com/logs",
        """
        func api() http.Handler { m := http.NewServeMux(); m.HandleFunc("GET /a", h); return logs.Wrap(m) }
        func main() { http.Handle("/v1/", http.StripPrefix("/v1", api())) }""",
    )
    assert handlers(graph) == {"GET /v1/a h"}


def test_fiber():
    graph = go(
        "github.com/gofiber/fiber/v2",
        """
        func main() {
            app, micro := fiber.New(), fiber.New()
            micro.All("/doe", guard, h)
            app.Group("/api", guard).Mount("/john", micro)
            app.Route("/r", func(r fiber.Router) { r.Get("/:id?", h).Name("one") })
        }""",
    )
    assert handlers(graph) == {"ANY /api/john/doe h", "GET /r/:id? h"}


def test_gorilla_takes_conditions_on_either_side_and_a_table_of_routes():
    graph = go(
        "github.com/gorilla/mux",
        """
        type Route struct { Method, Pattern string; Handler http.HandlerFunc }
        var table = []Route{{"GET", "/one", h}, {Method: "PUT", Pattern: "/two", Handler: h}}
        func main() {
            api := mux.NewRouter().StrictSlash(true).PathPrefix("/api").Subrouter()
            api.HandleFunc("/a/{id:[0-9]+}", h).Methods("GET", http.MethodPost)
            for _, each := range table { api.Methods(each.Method).Path(each.Pattern).Handler(each.Handler) }
        }""",
    )
    assert handlers(graph) == lines("""
        GET /api/a/{id:[0-9]+} h
        POST /api/a/{id:[0-9]+} h
        GET /api/one h
        PUT /api/two h
    """)


def rust(crate, source):
    return build({"Cargo.toml": f'[package]\nname = "a"\n[dependencies]\n{crate} = "1"', "src/main.rs": source})


def test_axum():
    graph = rust(
        "axum",
        """
        use axum::{Router, routing::{get, delete}};
        async fn show() {}
        async fn save() {}
        fn users() -> Router { Router::new().route("/{id}", get(show).put(save)).layer(guard()) }
        fn main() {
            let mut api = Router::new().nest("/users", users());
            api = api.route("/old", delete(|| async {}));
            let app = Router::new().nest("/api", api).merge(Router::new().route("/", get(show))).with_state(1);
        }""",
    )
    assert handlers(graph) == lines("""
        GET /api/users/{id} show
        PUT /api/users/{id} save
        DELETE /api/old main::<DELETE /old>
        GET / show
    """)


def test_actix():
    graph = rust(
        "actix-web",
        """
        use actix_web::{get, web, App};
        #[get("/{id}")]
        async fn show() {}
        async fn save() {}
        fn more(cfg: &mut web::ServiceConfig) {
            cfg.service(web::resource("/tags").route(web::post().to(save)));
        }
        fn main() {
            App::new().service(web::scope("/api").service(show).configure(more)).route("/", web::put().to(save));
        }""",
    )
    assert handlers(graph) == {"GET /api/{id} show", "POST /api/tags save", "PUT / save"}
    assert not route_gaps(graph)
