from tests.frameworks.helpers import requests
from tests.resolve.helpers import build


def unknown_requests(graph):
    return [gap.line for gap in graph.gaps if gap.hides == ("REQUESTS",)]


def test_a_django_test_reaches_a_route_by_its_name():
    graph = build("""
        --- notes/urls.py
        from django.urls import path
        from rest_framework import routers, viewsets
        def index(request): ...
        class Notes(viewsets.ViewSet):
            def destroy(self, request): ...
        router = routers.SimpleRouter()
        router.register("api", Notes, basename="note")
        urlpatterns = [path("notes/", index, name="index"), *router.urls]
        --- tags/urls.py
        from django.urls import path
        def index(request): ...
        urlpatterns = [path("tags/", index, name="index")]
        --- tests.py
        from django.test import TestCase
        from django.urls import reverse
        class Pages(TestCase):
            def test_tags(self): self.client.get(reverse("tags:index") + "?page=2")
            def test_drop(self): self.client.delete(reverse("note-detail", args=[1]))
            def test_unknown(self): self.client.get(self.somewhere())
    """)
    assert requests(graph) == [("test_drop", "notes.urls.Notes.destroy"), ("test_tags", "tags.urls.index")]
    assert unknown_requests(graph) == [6]


def test_the_test_cases_of_laravel_and_rails():
    graph = build("""
        --- routes/web.php
        <?php Route::name('admin.')->group(function () { Route::post('bans/{id}', 'A@b')->name('ban'); });
        --- tests/BanTest.php
        <?php class BanTest {
            function test_named() { $this->actingAs($me)->postJson(route('admin.ban', 1)); }
            function test_spelled() { $this->post("/bans/{$id}"); }
        }
        --- config/routes.rb
        Rails.application.routes.draw { get "about" => "pages#about" }
        --- test/pages_test.rb
        class PagesTest
          def test_about = get("/about")
          def test_helper = get(about_path)
        end
    """)
    assert requests(graph) == [
        ("test_about", "GET /about"),
        ("test_named", "POST /bans/{id}"),
        ("test_spelled", "POST /bans/{id}"),
    ]
    assert unknown_requests(graph) == [3]


def test_the_clients_within_fastify_and_hono():
    graph = build("""
        --- app.js
        import Fastify from "fastify";
        import { Hono } from "hono";
        function save() {}
        export const fast = Fastify().put("/a", save), hono = new Hono().post("/b", save);
        --- app.test.js
        import { fast, hono } from "./app";
        function injected() { fast.inject({ method: "PUT", url: "/a" }); }
        function requested() { hono.request("/b", { method: "POST" }); }
    """)
    assert requests(graph) == [("injected", "app.save"), ("requested", "app.save")]


def unmatched(graph):
    return {
        gap.holder.rpartition(".")[2].rpartition(":")[2]: gap.names for gap in graph.gaps if "REQUESTS" in gap.hides
    }


def test_rest_assured_and_web_test_client():
    graph = build("""
        --- src/main/java/shop/Users.java
        package shop;
        import org.springframework.web.bind.annotation.*;
        @RestController class Users {
            @GetMapping("/users/{id}") void show() {}
            @PostMapping("/users") void save() {}
        }
        --- src/test/java/shop/AssuredTest.java
        package shop;
        import static io.restassured.RestAssured.*;
        import io.restassured.RestAssured;
        class AssuredTest {
            void chained() { given().body("{}").when().post("/users").then().extract().jsonPath().get("/users/1"); }
            void bare() { get("/users/{id}", 1); }
            void qualified() { RestAssured.get("/users/1"); }
            void decoy(java.util.Map<String, String> pages) { pages.get("/users/1"); }
        }
        --- src/test/java/shop/BaseTest.java
        package shop;
        import static io.restassured.RestAssured.given;
        class BaseTest { void prefixed() { given().basePath("/admin").post("/users"); } }
        --- src/test/java/shop/FluxTest.java
        package shop;
        import org.springframework.http.HttpMethod;
        import org.springframework.test.web.reactive.server.WebTestClient;
        class FluxTest {
            WebTestClient web;
            void byVerb() { web.get().uri("/users/{id}", 1).exchange(); }
            void byMethod() { web.method(HttpMethod.POST).uri("/users").exchange(); }
            void built() { web.get().uri(builder -> builder.path("/users").build()).exchange(); }
        }
    """)
    assert [f"{test} {handler.rpartition('.')[2]}" for test, handler in requests(graph)] == [
        "bare show",
        "byMethod save",
        "byVerb show",
        "chained save",
        "qualified show",
    ]
    assert unmatched(graph) == {"prefixed": ("*",), "built": ("*",)}


def test_django_fetches_an_expected_redirect_and_an_address_known_in_part_names_its_possible_routes():
    graph = build("""
        --- shop/urls.py
        from django.urls import path
        def login(request): ...
        def orders(request): ...
        def items(request): ...
        urlpatterns = [path("login/", login), path("api/v1/orders/", orders), path("api/v1/items/", items)]
        --- shop/test_shop.py
        from django.test import TestCase
        class Shop(TestCase):
            def test_fetched(self, response): self.assertRedirects(response, "/login/")
            def test_left(self, response): self.assertRedirects(response, "/login/", fetch_redirect_response=False)
            def test_middle(self, version): self.client.get(f"/api/{version}/orders/")
            def test_end(self, rest): self.client.get(f"/api/{rest}")
            def test_whole(self, url): self.client.get(url)
    """)
    assert requests(graph) == [("test_fetched", "shop.urls.login")]
    assert unmatched(graph) == {"test_middle": ("orders",), "test_end": ("items", "orders"), "test_whole": ("*",)}
