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
