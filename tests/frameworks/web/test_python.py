import pytest

from tests.frameworks.helpers import handlers, lines, requests, route_gaps
from tests.resolve.helpers import build, edges


@pytest.mark.parametrize("arguments", ['"/v1", api', '"/v1", app=api', 'app=api, name="api", path="/v1"'])
def test_fastapi_mounts_an_application_however_it_is_passed(arguments):
    graph = build(f"""
        --- a.py
        from fastapi import FastAPI
        app, api = FastAPI(), FastAPI()
        @api.get("/notes")
        def notes(): ...
        app.mount({arguments})
    """)
    assert handlers(graph) == {"GET /v1/notes notes"}


def test_rest_framework_routers_actions_and_maps():
    graph = build("""
        --- urls.py
        from django.urls import include, path
        from rest_framework import generics, mixins, routers, viewsets
        from rest_framework.decorators import action
        class Notes(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
            lookup_field = "slug"
            def list(self, request): ...
            def get_queryset(self): ...
            @action(detail=True, methods=["post"], url_path="pin-it")
            def pin(self, request): ...
            @pin.mapping.delete
            def unpin(self, request): ...
        class Tags(generics.ListCreateAPIView):
            def create(self, request): ...
        router = routers.DefaultRouter(trailing_slash=False)
        router.register("notes", Notes)
        urlpatterns = [path("api/", include(router.urls))]
        urlpatterns += [path("tags/", Tags.as_view()), path("mapped/", Notes.as_view({"put": "pin"}))]
    """)
    assert handlers(graph) == lines("""
        GET /api/
        GET /api/notes Notes.list
        GET /api/notes/<slug> Notes
        POST /api/notes/<slug>/pin-it Notes.pin
        DELETE /api/notes/<slug>/pin-it Notes.unpin
        GET /tags/ Tags
        POST /tags/ Tags.create
        PUT /mapped/ Notes.pin
    """)
    assert ("urls.Notes.list", "urls.Notes.get_queryset") in edges(graph, "CALLS")
    assert not route_gaps(graph)


def test_django_prefixes_take_their_defaults_and_the_first_sure_match_wins():
    graph = build(r"""
        --- site/settings.py
        import os
        ROOT_URLCONF = "site.urls"
        BASE = os.getenv("BASE", "app/")
        --- site/urls.py
        import os
        from django.conf import settings
        from django.urls import include, path, re_path
        def any_page(request): ...
        def code(request): ...
        def about(request): ...
        extra = ""
        if os.getenv("EXTRA"):
            extra = os.getenv("EXTRA") + "/"
        urlpatterns = [path("p/<name>/", any_page), path("p/about/", about), path(extra + "c/<uuid:id>/", code)]
        urlpatterns.append(path("c/about/", about))
        urlpatterns = [path(settings.BASE, include(urlpatterns))]
        --- site/unused.py
        from django.urls import path
        urlpatterns = [path("lost/", print)]
        --- site/tests.py
        from django.test import Client
        def test_shadowed(): Client().get("/app/p/about/")
        def test_past_a_constraint(): Client().get("/app/c/about/")
    """)
    assert requests(graph) == [("test_past_a_constraint", "site.urls.about"), ("test_shadowed", "site.urls.any_page")]
    assert route_gaps(graph) == [("site/unused.py", 2)]


def test_loops_over_literals_are_followed_and_others_are_gaps():
    graph = build("""
        --- web.py
        from flask import Flask
        app = Flask(__name__)
        def a(): ...
        def b(): ...
        for name, view in [("a", a), ("b", b)]:
            app.add_url_rule(f"/{name}", view_func=view)
        for rule in load():
            app.add_url_rule(rule.url, view_func=rule.view)
    """)
    assert handlers(graph) == {"GET /a a", "GET /b b"}
    assert route_gaps(graph) == [("web.py", 8)]


def test_flask_restful_restx_and_ninja():
    graph = build("""
        --- rest.py
        from flask import Blueprint, Flask
        from flask_restx import Api, Namespace, Resource
        blueprint = Blueprint("api", __name__, url_prefix="/api")
        api, cats = Api(blueprint), Namespace("cats")
        @cats.route("/<id>")
        class Cat(Resource):
            def put(self): ...
        api.add_namespace(cats)
        api.add_resource(Cat, "/pet")
        Flask(__name__).register_blueprint(blueprint)
        --- urls.py
        from django.urls import path
        from ninja import NinjaAPI, Router
        api = NinjaAPI()
        events = Router()
        @events.get("/{id}")
        def event(request): ...
        api.add_router("/events", "urls.events")
        urlpatterns = [path("n/", api.urls)]
    """)
    assert handlers(graph) == {"PUT /api/cats/<id> Cat.put", "PUT /api/pet Cat.put", "GET /n/events/{id} event"}
    assert not route_gaps(graph)


def test_a_websocket_is_a_route_that_a_test_can_reach():
    graph = build("""
        --- app.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/feed")
        def page(): ...
        @app.websocket("/feed")
        async def feed(socket): ...
        --- test_app.py
        from fastapi.testclient import TestClient
        from app import app
        def test_feed(): TestClient(app).websocket_connect("/feed")
    """)
    assert handlers(graph) == {"GET /feed page", "WS /feed feed"}
    assert requests(graph) == [("test_feed", "app.feed")]


def test_head_reaches_a_class_views_get_and_not_a_view_that_requires_get():
    graph = build("""
        --- urls.py
        from django.urls import path
        from django.views import View
        from django.views.decorators.http import require_GET
        @require_GET
        def strict(request): ...
        class Lenient(View):
            def get(self, request): ...
        urlpatterns = [path("strict/", strict), path("lenient/", Lenient.as_view())]
        --- test_urls.py
        from django.test import Client
        def test_strict(): Client().head("/strict/")
        def test_lenient(): Client().head("/lenient/")
    """)
    assert requests(graph) == [("test_lenient", "urls.Lenient.get")]


def test_a_long_list_of_routes_is_read_to_its_end():
    numbers = range(100)
    patterns = ", ".join(f"path('{each}', show)" for each in numbers)
    urls = ", ".join(f"'/{each}'" for each in numbers)
    graph = build(
        {
            "urls.py": f"from django.urls import path\ndef show(request): ...\nurlpatterns = [{patterns}]",
            "app.js": f"const app = require('express')(); function show() {{}} app.post([{urls}], show);",
        }
    )
    assert handlers(graph) == {f"{method} /{each} show" for method in ("ANY", "POST") for each in numbers}


def test_a_subclass_of_a_router_may_give_it_its_prefix():
    graph = build("""
        --- a.py
        from fastapi import APIRouter, FastAPI
        class Fixed(APIRouter):
            def __init__(self): super().__init__(prefix="/v1")
        class Guarded(APIRouter):
            def __init__(self, prefix): super().__init__(prefix=prefix)
        fixed, guarded, app = Fixed(), Guarded(prefix="/admin"), FastAPI()
        @fixed.get("/a")
        @guarded.get("/a")
        def show(): ...
        app.include_router(fixed)
        app.include_router(guarded)
    """)
    assert handlers(graph) == {"GET /v1/a show", "GET /admin/a show"}
