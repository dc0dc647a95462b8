"""Ways to add routes that are not read. Each must be a gap, on the line that is marked so."""

import pytest

from tests.frameworks.helpers import route_gaps
from tests.resolve.helpers import build, split_files

PROJECTS = {
    "python": """
        --- a.py
        import fastapi, fastapi_users, flask, flask_dance
        site, api = flask.Flask("a"), fastapi.FastAPI()
        def posted(url):
            return site.route(url, methods=["POST"])  # gap
        def ping(): ...
        getattr(api, choose())("/ping")(ping)  # gap
        api.include_router(fastapi_users.FastAPIUsers().get_auth_router())  # gap
        site.register_blueprint(flask_dance.make_github_blueprint())  # gap
    """,
    "express": """
        --- a.js
        const app = require("express")();
        for (const route of require("./routes.json")) app[route.method](route.path, show);  // gap
        --- page.js
        (function ($) { $.get("/timers", function (data) {}); })(jQuery);
    """,
    "aliases": """
        --- a.js
        const app = require("express")();
        const get = app.get.bind(app);  // gap
        const { post } = app;  // gap
        app.getAsync("/users", list);  // gap
        app.get("/known", () => app.get("env"));
        --- b.py
        import flask, functools
        site = flask.Flask("b")
        route = site.route  # gap
        posted = functools.partial(site.route, methods=["POST"])  # gap
        @site.route("/a", **OPTIONS)  # gap
        def a(): return site.test_request_context("/a")
        pages = flask.Blueprint("pages", __name__, **OPTIONS)  # gap
        site.register_blueprint(pages)
        --- go.mod
        module c
        --- c.go
        package c
        import "github.com/go-chi/chi/v5"
        func serve() {
            r := chi.NewRouter()
            r.Trace("/a", nil)  // gap
            put := r.Put  // gap
        }
    """,
    "untraced": """
        --- a.js
        module.exports = ({ express, users }) => {
          const routes = express.Router();
          routes.get("/users", users.list);  // gap
        };
        --- server.js
        require("express")().use(require("cors")());
        --- b.js
        module.exports = (app) => app.post("/users", app.api.users.save);  // gap
        --- page.js
        import { router } from "@inertiajs/react";
        const save = (api, user) => [router.post("/users", user), api.put("/users", user)];
        --- c.py
        from flask import current_app
        @current_app.route("/ping")  # gap
        def ping(): ...
    """,
    "nest": """
        --- a.ts
        import { applyDecorators, Controller, Get } from "@nestjs/common";
        const OpenGet = (path: string) => applyDecorators(Get(path));  // gap
        @Controller("users") class Users { @OpenGet("me") me() {} @Get() all() {} }
    """,
    "spring": """
        --- A.java
        import org.springframework.web.servlet.config.annotation.*;
        class A { void configurePathMatch(PathMatchConfigurer paths) { paths.addPathPrefix("/api", null); } }  // gap
    """,
    "rails": """
        --- shop/config/routes.rb
        Shop::Engine.routes.draw do
          resources :items  # gap
        end
    """,
    "laravel": """
        --- routes/web.php
        <?php
        Route::feeds();  // gap
        Route::pattern('id', '[0-9]+');
        Route::middleware('auth')->get('home', fn () => Route::has('login'));
    """,
    "aspnet": """
        --- Program.cs
        using Microsoft.AspNetCore.Builder;
        WebApplication.CreateBuilder(args).Build().MapFallback(() => "lost");  // gap
    """,
}


@pytest.mark.parametrize("name", PROJECTS)
def test_routes_that_are_not_read_are_a_gap(name):
    marked = [
        (path, number)
        for path, text in split_files(PROJECTS[name]).items()
        for number, line in enumerate(text.split("\n"), 1)
        if line.endswith(" gap")
    ]
    assert sorted(route_gaps(build(PROJECTS[name]))) == marked
