"""What runs before each route. The expected lists follow each framework's documented order and scope."""

from tests.resolve.helpers import build


def stacks(text):
    """By route, its middleware but for what all routes have. That is under `global`."""
    nodes = build(text).nodes
    found = {each.properties["name"]: each.properties["middleware"] for each in nodes if each.label == "Route"}
    everywhere = [each.properties for each in nodes if each.label == "Middleware" and each.properties["is_global"]]
    return found | {"global": sorted(each["qualified_name"] for each in everywhere)}


def test_express_runs_what_was_added_earlier_and_under_the_same_prefix():
    assert stacks("""
        --- setup.js
        module.exports = (app) => { app.use(require("cors")()); app.use(session({secret: "hush", resave: false})); };
        --- users.js
        const router = require("express").Router();
        const checks = [auth("admin"), audit];
        const rules = [body("name").trim()];
        router.get("/open", list);
        router.use(loadUser);
        router.post("/:id", ...checks, catchAsync(isOwner), rules, logged(catchAsync(save)));
        function list() {}
        function save() {}
        module.exports = router;
        --- app.js
        const app = require("express")();
        require("./setup")(app);
        app.get("/ping", (req, res) => {});
        app.use("/v1/users/open", limiter);
        app.use("/v1/users", require("./users"));
        app.use(onError);
    """) == {
        "GET /ping": [],
        "GET /v1/users/open": ["limiter"],
        "POST /v1/users/:id": ["loadUser", "auth('admin')", "audit", "isOwner", "rules", "logged"],
        "global": ["cors()", "onError", "session({secret=…, resave=false})"],
    }


def test_fastify_has_hooks_and_options():
    assert stacks("""
        --- app.js
        const app = require("fastify")();
        app.get("/a", {preHandler: [app.authenticate]}, () => {});
        app.register(async (inner) => { inner.get("/b", () => {}); inner.addHook("onRequest", verify); });
    """) == {"GET /a": ["app.authenticate"], "GET /b": ["verify"], "global": []}


def test_go_groups_with_one_prefix_keep_their_own_middleware():
    assert stacks("""
        --- go.mod
        module shop
        --- gin.go
        package shop
        import "github.com/gin-gonic/gin"
        func show(c *gin.Context) {}
        func serveGin() {
            r := gin.New()
            private := r.Group("/", Audit).Use(Auth(true))
            early := r.Group("/early")
            r.Use(Late)
            private.GET("/private", show)
            r.Group("/").GET("/public", show)
            early.GET("/a", Own, show)
        }
        --- chi.go
        package shop
        import ("net/http"; "github.com/go-chi/chi/v5")
        func page(w http.ResponseWriter, r *http.Request) {}
        func serveChi() {
            r := chi.NewRouter()
            r.Group(func(r chi.Router) { r.Use(Login); r.With(Admin).Get("/admin", page); r.Get("/me", page) })
            r.Get("/home", page)
            http.Handle("/wrapped", Login(http.HandlerFunc(page)))
            base := alice.New(Session)
            http.Handle("/chained", base.Append(Login).ThenFunc(page))
        }
        --- echo.go
        package shop
        import "github.com/labstack/echo/v4"
        func list(c echo.Context) error { return nil }
        func serveEcho() {
            e := echo.New()
            g := e.Group("/g")
            g.GET("/before", list, Own)
            g.Use(Token)
            g.GET("/after", list)
            e.Use(Recover)
        }
    """) == {
        "GET /private": ["Audit", "Auth(true)"],
        "GET /public": ["Late"],
        "GET /early/a": ["Own"],
        "GET /admin": ["Login", "Admin"],
        "GET /me": ["Login"],
        "GET /home": [],
        "ANY /wrapped": ["Login"],
        "ANY /chained": ["Session", "Login"],
        "GET /g/before": ["Own"],
        "GET /g/after": ["Token"],
        "global": ["Late", "Recover"],
    }


def test_flask_has_only_the_decorators_below_the_route():
    assert stacks("""
        --- app.py
        from flask import Blueprint, Flask
        from flask.views import MethodView
        app, admin = Flask(__name__), Blueprint("admin", __name__)
        @too_late
        @app.get("/a")
        @app.get("/b")
        @roles_required("editor")
        def show(): ...
        @admin.get("/panel")
        def panel(): ...
        @admin.before_request
        @login_required
        def check(): ...
        class Item(MethodView):
            decorators = [cached]
            def get(self): ...
        app.add_url_rule("/item", view_func=limited(Item.as_view("item")))
        app.register_blueprint(admin)
    """) == {
        "GET /a": ["roles_required('editor')"],
        "GET /b": ["roles_required('editor')"],
        "GET /panel": ["login_required", "check"],
        "GET /item": ["limited", "cached"],
        "global": [],
    }


def test_fastapi_has_dependencies_at_every_level_and_their_own():
    assert stacks("""
        --- deps.py
        from typing import Annotated
        from fastapi import APIRouter, Depends
        def token(): ...
        def current_user(given=Depends(token)): ...
        User = Annotated[str, Depends(current_user)]
        router = APIRouter(dependencies=[Depends(of_router)])
        --- app.py
        from fastapi import Depends, FastAPI
        from deps import User, router
        @router.get("/me", dependencies=[Depends(of_route)])
        def me(user: User): ...
        app = FastAPI()
        app.include_router(router, dependencies=[Depends(of_mount)])
        app.add_middleware(Cors, origins=["*"])
    """) == {"GET /me": ["of_mount", "of_router", "of_route", "current_user", "token"], "global": ["Cors"]}


def test_django_has_wrappers_decorators_mixins_and_settings():
    assert stacks("""
        --- settings.py
        ROOT_URLCONF = "urls"
        MIDDLEWARE = ["a.Sessions"]
        MIDDLEWARE += ["b.Csrf"]
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
        --- views.py
        from django.contrib.auth.mixins import PermissionRequiredMixin
        from django.views.generic import ListView
        from rest_framework.decorators import action
        from rest_framework.viewsets import ViewSet
        @csrf_exempt
        def hook(request): ...
        @method_decorator([never_cache], name="dispatch")
        class Base(PermissionRequiredMixin, ListView): ...
        class Books(Base):
            permission_required = "shop.view_book"
        class Notes(ViewSet):
            def list(self, request): ...
            @action(detail=False, permission_classes=[AllowAny])
            def shared(self, request): ...
        --- urls.py
        from django.urls import path
        from rest_framework.routers import SimpleRouter
        import views
        router = SimpleRouter()
        router.register("notes", views.Notes)
        urlpatterns = [path("hook", login_required(views.hook)), path("books", views.Books.as_view())] + router.urls
    """) == {
        "ANY /hook": ["login_required", "csrf_exempt"],
        "GET /books": ["never_cache", "PermissionRequiredMixin('shop.view_book')"],
        "GET /notes/": ["rest_framework.permissions.IsAuthenticated"],
        "GET /notes/shared/": ["AllowAny"],
        "global": ["a.Sessions", "b.Csrf"],
    }


def test_nest_has_guards_and_the_middleware_of_modules():
    assert stacks("""
        --- cats.ts
        import { Controller, Get, Module, Post, RequestMethod, UseGuards } from "@nestjs/common";
        @ApiTags("cats") @UseGuards(AuthGuard("jwt"), RolesGuard) @Controller("cats")
        export class Cats { @Get() @Public() list() {} @Post() @Roles("admin") @HttpCode(201) add() {} }
        @Controller("dogs")
        export class Dogs { @Get(":id") show() {} }
        @Module({ providers: [{ provide: APP_GUARD, useClass: Throttler }] })
        export class App {
          configure(consumer) {
            consumer.apply(Log).exclude({ path: "cats", method: RequestMethod.GET }).forRoutes(Cats);
            consumer.apply(Bark).forRoutes("dogs");
          }
        }
    """) == {
        "GET /cats": ["AuthGuard('jwt')", "RolesGuard", "Public()"],
        "POST /cats": ["Log", "AuthGuard('jwt')", "RolesGuard", "Roles('admin')"],
        "GET /dogs/:id": ["Bark"],
        "global": ["Throttler"],
    }


SPRING = """
    --- Shop.java
    import org.springframework.web.bind.annotation.*;
    @RestController @Secured("ROLE_USER") @Slf4j class Shop {
        @GetMapping("/items/{id}") void show() {}
        @PostMapping("/items/{id}") @PreAuthorize("isOwner()") void save() {}
        @GetMapping("/items/{id}/log") void log() {}
    }
    --- Security.java
    import org.springframework.security.config.annotation.web.builders.HttpSecurity;
    class Security {
        void chain(HttpSecurity http) {
            http.authorizeHttpRequests(rules -> rules
                .requestMatchers(HttpMethod.GET, "/items/*").permitAll()
                .requestMatchers("/**/log").hasRole("ADMIN")
                .anyRequest().authenticated());
        }
        void add(InterceptorRegistry registry) {
            registry.addInterceptor(timer).addPathPatterns("/items/**").excludePathPatterns("/items/*");
        }
    }
"""


def test_spring_security_takes_the_first_rule_that_fits():
    assert stacks(SPRING) == {
        "GET /items/{id}": ["permitAll()", "Secured('ROLE_USER')"],
        "POST /items/{id}": ["authenticated()", "PreAuthorize('isOwner()')"],
        "GET /items/{id}/log": ["timer", "hasRole('ADMIN')", "Secured('ROLE_USER')"],
        "global": [],
    }


def test_a_rule_for_unknown_urls_is_a_gap():
    graph = build(SPRING.replace('"/**/log"', "settings.urls()"))
    assert [gap.path for gap in graph.gaps if "RUNS_BEFORE" in gap.hides] == ["Security.java"]


def test_aspnet_has_attributes_conventions_and_a_pipeline():
    assert stacks("""
        --- Shop.csproj
        <Project Sdk="Microsoft.NET.Sdk.Web">
        <PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>
        --- Program.cs
        var app = WebApplication.CreateBuilder(args).Build();
        app.UseCors();
        app.UseMiddleware<Timing>();
        var todos = app.MapGroup("/todos").RequireAuthorization("owner");
        todos.MapGet("/all", () => 1).WithName("all").AllowAnonymous();
        todos.MapPost("/new", () => 1);
        app.MapGet("/me", [Authorize] () => 1);
        --- Orders.cs
        using Microsoft.AspNetCore.Mvc;
        [Authorize(Roles = "Admin")] public abstract class Base : ControllerBase {}
        public class OrdersController : Base { [HttpPost("orders")] [ValidateAntiForgeryToken] public void Add() {} }
    """) == {
        "GET /todos/all": ["RequireAuthorization('owner')", "AllowAnonymous()"],
        "POST /todos/new": ["RequireAuthorization('owner')"],
        "GET /me": ["Authorize"],
        "POST /orders": ["Authorize(Roles='Admin')", "ValidateAntiForgeryToken"],
        "global": ["Timing", "UseCors()"],
    }


def test_rails_inherits_and_skips_filters():
    assert stacks("""
        --- config/routes.rb
        Rails.application.routes.draw do
          resources :posts, only: [:index, :create]
          authenticate :admin do
            get "stats", to: "stats#show"
          end
        end
        --- app/controllers/concerns/authentication.rb
        module Authentication
          included do
            before_action :require_login
          end
        end
        --- app/controllers/application_controller.rb
        class ApplicationController < ActionController::Base
          include Authentication
        end
        --- app/controllers/posts_controller.rb
        class PostsController < ApplicationController
          skip_before_action :require_login, only: :index
          skip_before_action :verify_authenticity_token, except: :index
        end
        --- app/controllers/stats_controller.rb
        class StatsController < ApplicationController
          allow_unauthenticated_access
        end
    """) == {
        "GET /posts": [],
        "POST /posts": ["require_login", "skip_verify_authenticity_token"],
        "GET /stats": ["authenticate('admin')", "require_login", "allow_unauthenticated_access"],
        "global": [],
    }


def test_laravel_has_groups_routes_and_controllers():
    assert stacks("""
        --- routes/web.php
        <?php
        Route::middleware(['auth:api', Verified::class])->group(function () {
            Route::get('/a', [Posts::class, 'show'])->middleware('throttle:60,1');
            Route::post('/b', [Posts::class, 'save'])->withoutMiddleware('auth:api');
        });
        Route::group(['middleware' => 'guest'], function () { Route::get('/c', fn () => 1); });
        --- app/Posts.php
        <?php
        class Posts {
            function __construct() { $this->middleware('can:edit')->except('show'); }
            function show() {}
            function save() {}
        }
        --- app/Http/Kernel.php
        <?php
        class Kernel { protected $middleware = [TrimStrings::class]; }
    """) == {
        "GET /a": ["auth:api", "Verified", "throttle:60,1"],
        "POST /b": ["Verified", "can:edit", "withoutMiddleware(auth:api)"],
        "GET /c": ["guest"],
        "global": ["TrimStrings"],
    }


def test_guards_for_the_whole_application_that_are_not_read_are_a_gap():
    graph = build("""
        --- Security.kt
        import org.springframework.security.config.annotation.web.invoke
        fun chain(http: HttpSecurity) { http { authorizeHttpRequests { authorize(anyRequest, authenticated) } } }
        --- Setup.cs
        class Setup { void Add(Options options) { options.FallbackPolicy = options.DefaultPolicy; } }
        --- middleware.ts
        export { default } from "next-auth/middleware";
    """)
    assert {gap.path for gap in graph.gaps if "RUNS_BEFORE" in gap.hides} == {
        "Security.kt",
        "Setup.cs",
        "middleware.ts",
    }
