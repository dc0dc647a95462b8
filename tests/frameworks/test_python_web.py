from tests.frameworks.helpers import requests, routes
from tests.resolve.helpers import build, check_calls


def test_flask_routes_take_the_prefixes_of_their_blueprints():
    graph = build("""
        --- shop/users.py
        from flask import Blueprint as Part
        from flask.views import MethodView
        bp = Part("users", __name__, url_prefix="/users")
        admin = Part("admin", __name__, url_prefix="/unused")
        bp.register_blueprint(admin, url_prefix="/admin")
        @bp.route("/<int:id>", methods=["GET", "put"])
        def show(id): ...
        @admin.post("/ban")
        def ban(): ...
        class Cart(MethodView):
            def get(self): ...
            def delete(self): ...
        bp.add_url_rule("/cart", view_func=Cart.as_view("cart"))
        def attach(target):
            @target.route("/attached")
            def attached(): ...
        def never_given_an_app(app):
            @app.route("/decoy")
            def decoy(): ...
        --- shop/app.py
        import flask
        from shop import users
        class Cache:
            def get(self, key): ...
        app = Cache()
        @app.get("/cached")
        def cached(): ...
        def health(): ...
        def create():
            server = flask.Flask(__name__)
            server.register_blueprint(users.bp)
            server.add_url_rule("/health", "health", health)
            users.attach(server)
            return server
    """)
    assert routes(graph) == [
        "DELETE /users/cart shop.users.Cart.delete",
        "GET /attached shop.users.attach.attached",
        "GET /health shop.app.health",
        "GET /users/<int:id> shop.users.show",
        "GET /users/cart shop.users.Cart.get",
        "POST /users/admin/ban shop.users.ban",
        "PUT /users/<int:id> shop.users.show",
    ]


FASTAPI = """
    --- orders/api.py
    from fastapi import APIRouter, FastAPI
    VERSION = "v1"
    router = APIRouter(prefix="/orders")
    @router.get("/latest")
    def latest(): ...
    @router.get("/{id}")
    def one(id): ...
    @router.post("")
    def create(): ...
    app = FastAPI()
    app.include_router(router, prefix=f"/api/{VERSION}")
"""


def test_fastapi_adds_up_prefixes():
    assert routes(build(FASTAPI)) == [
        "GET /api/v1/orders/latest orders.api.latest",
        "GET /api/v1/orders/{id} orders.api.one",
        "POST /api/v1/orders orders.api.create",
    ]


def test_requests_reach_only_the_projects_own_routes():
    graph = build(
        FASTAPI
        + """
    --- client.py
    import os, httpx, requests
    from fastapi.testclient import TestClient
    from orders.api import app
    BASE = os.getenv("API", "http://localhost:8000") + "/api/v1"
    def templated(id): requests.get(f"{BASE}/orders/{id}?full=1")
    def literal(): httpx.get("http://127.0.0.1/api/v1/orders/latest")
    def formatted(id): requests.request("GET", "%s/orders/%s" % (BASE, id))
    def service(): requests.post("http://orders:8000/api/v1/orders")
    def session():
        with httpx.Client(base_url=BASE) as client:
            client.post("/orders")
    def tested(): TestClient(app).get("/api/v1/orders/7")
    def foreign(): requests.get("https://example.com/api/v1/orders/latest")
    def foreign_base(): httpx.Client(base_url="https://example.com").get("/api/v1/orders/latest")
    def foreign_service(): requests.post("http://billing/api/v1/orders")
    def unknown_base(base): requests.get(f"{base}/api/v1/orders/latest")
    def other_method(): requests.delete(f"{BASE}/orders/1")
    def no_client(cache): cache.get("/api/v1/orders/latest")
    """
    )
    assert requests(graph) == [
        ("formatted", "orders.api.one"),
        ("literal", "orders.api.latest"),
        ("service", "orders.api.create"),
        ("session", "orders.api.create"),
        ("templated", "orders.api.one"),
        ("tested", "orders.api.one"),
    ]


def test_a_test_reaches_the_route_that_it_defines_even_where_flask_is_the_project():
    graph = build("""
        --- src/flask/__init__.py
        from .app import Flask
        --- src/flask/app.py
        class Flask:
            def route(self, rule): ...
            def test_client(self): ...
        --- tests/conftest.py
        import flask, pytest
        @pytest.fixture
        def app():
            app = flask.Flask("test")
            return app
        @pytest.fixture
        def client(app):
            return app.test_client()
        --- tests/test_basic.py
        def test_one(app, client):
            @app.route("/")
            def index(): ...
            client.get("/")
        def test_two(app, client):
            @app.route("/")
            def index(): ...
            with client as opened:
                opened.get("/")
        def test_missing(client):
            client.get("/")
        --- tests/test_other.py
        import flask
        def make():
            app = flask.Flask("other")
            @app.route("/")
            def index(): ...
        --- tests/test_helper.py
        def check(app):
            app.test_client().get("/")
    """)
    assert [(caller, handler.split(".")[-2]) for caller, handler in requests(graph)] == [
        ("test_one", "test_one"),
        ("test_two", "test_two"),
    ]


def test_django_follows_include_and_class_views():
    graph = build(r"""
        --- site/urls.py
        from django.contrib import admin
        from django.urls import include, path
        urlpatterns = [path("blog/", include("blog.urls")), path("admin/", admin.site.urls)]
        --- blog/urls.py
        from django.contrib.auth.decorators import login_required
        from django.urls import include, path, re_path
        from blog import views
        drafts = [path("new/", login_required(views.new))]
        urlpatterns = [
            path("<int:id>/", views.Post.as_view()),
            re_path(r"^archive/(?P<year>[0-9]{4})/$", views.archive),
            path("drafts/", include(drafts)),
        ]
        --- blog/views.py
        from django.views import View
        from django.views.decorators.http import require_POST
        class Post(View):
            def get(self, request): ...
            def post(self, request): ...
        def archive(request): ...
        @require_POST
        def new(request): ...
        def path(route, view): ...
        path("decoy/", archive)
        --- blog/tests.py
        from django.test import TestCase
        class Tests(TestCase):
            def test_post(self): self.client.post("/blog/3/")
            def test_archive(self): self.client.get("/blog/archive/2020/")
            def test_not_a_number(self): self.client.get("/blog/three/")
    """)
    assert routes(graph) == [
        "ANY /blog/archive/(?P<year>[0-9]{4})/ blog.views.archive",
        "GET /blog/<int:id>/ blog.views.Post.get",
        "POST /blog/<int:id>/ blog.views.Post.post",
        "POST /blog/drafts/new/ blog.views.new",
    ]
    assert requests(graph) == [("test_archive", "blog.views.archive"), ("test_post", "blog.views.Post.post")]


def test_patterns_that_a_function_builds_have_a_prefix_only_where_they_are_included():
    graph = build("""
        --- urls.py
        from django.test import Client
        from django.urls import include, path
        def view(request): ...
        def included(): return [path("a/", view)]
        def elsewhere(): return [path("<path:rest>", view)]
        urlpatterns = [path("in/", include(included()))]
        def visit(): Client().get("/other/")
    """)
    assert routes(graph) == ["ANY /in/a/ urls.view", "ANY /{?}/<path:rest> urls.view"]
    assert requests(graph) == []


def test_a_catch_all_among_the_tests_claims_no_other_requests():
    graph = build("""
        --- tests/urls.py
        from django.urls import path, re_path
        def anything(request): ...
        def page(request): ...
        urlpatterns = [re_path("^(.+)/$", anything), path("page/", page)]
        --- tests/test_pages.py
        from django.test import Client
        def test_page(): Client().get("/page/")
        def test_other(): Client().get("/other/")
    """)
    assert requests(graph) == [("test_page", "tests.urls.page")]


def test_routers_mounted_on_each_other_and_unknown_prefixes_do_no_harm():
    graph = build("""
        --- api.py
        from fastapi import APIRouter
        from outside import PREFIX
        c = APIRouter()
        d = APIRouter(prefix=PREFIX)
        c.include_router(c, prefix="/again")
        @c.get("/x")
        def x(): ...
        @d.get("/y")
        def y(): ...
    """)
    assert routes(graph) == ["GET /x api.x", "GET /{?}/y api.y"]


def test_sending_a_celery_task_calls_it():
    check_calls("""
        --- jobs.py
        from celery import Celery, shared_task
        from outside import queue
        app = Celery()
        @app.task(bind=True)
        def mail(self): ...
        @shared_task
        def clean(): ...
        @queue.task
        def decoy(): ...
        --- views.py
        import jobs
        from jobs import clean as tidy
        def view(anything):
            jobs.mail.delay()       # calls: jobs.mail
            tidy.apply_async()      # calls: jobs.clean
            later = tidy.s(1)
            later.delay()           # calls: jobs.clean
            jobs.decoy.delay()      # calls: unknown
            anything.delay()        # calls: unknown
    """)
