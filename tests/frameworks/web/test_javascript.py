from tests.frameworks.helpers import handlers, lines, requests, route_gaps
from tests.resolve.helpers import build, edges


def test_express_follows_chains_loops_and_wrappers():
    graph = build("""
        --- books.js
        const { catchAsync, store } = require("./util");
        exports.add = catchAsync(async (req, res) => store());
        --- util.js
        exports.catchAsync = (f) => f;
        exports.store = function () {};
        --- config.js
        module.exports = { api: { prefix: process.env.PREFIX || "/api" } };
        --- routes.js
        import { Router } from "express";
        import { add } from "./books";
        import { store } from "./util";
        const books = Router().post("/", add).get("/:id?", (req, res) => store());
        const tags = Router().get("/", store.bind(this));
        const all = Router();
        [{ path: "/books", router: books }, { path: "/tags", router: tags }].forEach((each) => {
            all.use(each.path, each.router);
        });
        export default Router().use("/v1", all);
        --- app.js
        const config = require("./config");
        import routes from "./routes";
        require("express")().use(config.api.prefix, routes);
        function probe() { fetch("/api/v1/books", { method: "HEAD" }); }
        function tooDeep() { fetch("/api/v1/books/1/2"); }
    """)
    assert handlers(graph) == lines("""
        POST /api/v1/books/ add
        GET /api/v1/books/:id? <GET /:id?>
        GET /api/v1/tags/ store
    """)
    assert {caller for caller, callee in edges(graph, "CALLS") if callee == "util.store"} == {
        "books.add",
        "routes.<GET /:id?>",
    }
    assert requests(graph) == [("probe", "routes.<GET /:id?>")]
    assert not route_gaps(graph)


def test_middleware_runs_for_the_routes_that_follow_it_under_its_prefix():
    graph = build("""
        --- app.js
        const express = require("express"), app = express(), admin = express.Router();
        function auth() {} function role(name) {} function check() {}
        function login() {} function show() {} function ban() {}
        app.post("/login", check, login);
        app.use(auth);
        app.get("/me", show);
        admin.post("/ban", ban);
        app.use("/admin", role("admin"), admin);
    """)
    called = {(a[4:], b[4:]) for a, b in edges(graph, "CALLS") if a != "app"}
    assert called == {("login", "check"), ("show", "auth"), ("ban", "auth"), ("ban", "role")}


def test_routes_that_cannot_be_placed_are_gaps():
    graph = build("""
        --- app.js
        const app = require("express")();
        for (const each of load()) app.get(each.url, each.handler);
        for (const file of files()) require(file)(app);
        --- loaded.js
        module.exports = (app) => { app.get("/loaded", (req, res) => {}); };
        --- unmounted.js
        require("express").Router().get("/orphan", (req, res) => {});
    """)
    assert sorted(route_gaps(graph)) == [("app.js", 2), ("loaded.js", 1), ("unmounted.js", 1)]


def test_a_route_that_a_test_declares_or_mounts_is_a_tests():
    graph = build("""
        --- users.js
        module.exports = require("express").Router().get("/users", (req, res) => {});
        --- app.js
        require("express")().use("/api", require("./users"));
        --- users.test.js
        require("express")().use(require("./users")).get("/boom", (req, res) => {});
    """)
    found = {each.properties["url"]: each.properties["is_test"] for each in graph.nodes if each.label == "Route"}
    assert found == {"/api/users": False, "/users": True, "/boom": True}


def test_fastify_plugins_and_autoload():
    graph = build("""
        --- app.js
        import Fastify from "fastify";
        import autoload from "@fastify/autoload";
        import path from "node:path";
        import shared from "./shared.js";
        const app = Fastify();
        app.register(import("./users.js"), { prefix: "/users" });
        app.register(shared, { prefix: "/ignored" });
        app.register(async (inner) => { inner.put("/in", { schema: {} }, async () => {}); }, { prefix: "/v1" });
        app.register(autoload, { dir: path.join(import.meta.dirname, "routes"), options: { prefix: "/auto" } });
        --- users.js
        export default async function (fastify) {
            fastify.route({ method: ["GET", "POST"], url: "/:id", handler(request) {} });
        }
        --- shared.js
        import fp from "fastify-plugin";
        function health() {}
        export default fp(async (fastify) => { fastify.get("/health", { handler: health }); });
        --- routes/shops/_shop/index.js
        function list() {}
        module.exports = async function (fastify) { fastify.get("/items", list); };
    """)
    assert handlers(graph) == lines("""
        GET /users/:id <default>.handler
        POST /users/:id <default>.handler
        GET /health health
        PUT /v1/in <PUT /in>
        GET /auto/shops/:shop/items list
    """)
    assert not route_gaps(graph)


def test_koa_and_hono():
    graph = build("""
        --- koa.js
        const Koa = require("koa"), Router = require("@koa/router");
        function show() {}
        const users = new Router({ prefix: "/users" }), api = new Router();
        users.get("user", "/:id", show).del("/:id", show);
        api.prefix("/api");
        api.use("/v1", users.routes(), users.allowedMethods());
        new Koa().use(api.routes());
        --- hono.ts
        import { Hono } from "hono";
        import { OpenAPIHono, createRoute } from "@hono/zod-openapi";
        function save() {}
        const books = new Hono().basePath("/books").get<"/:id">("/:id", save).put(save).on(["PATCH"], "/x", save);
        const described = new OpenAPIHono().openapi(createRoute({ method: "post", path: "/tasks/{id}" }), save);
        new Hono<Env>().route("/h", books).route("/", described);
    """)
    assert handlers(graph) == lines("""
        GET /api/v1/users/:id show
        DELETE /api/v1/users/:id show
        GET /h/books/:id save
        PUT /h/books/:id save
        PATCH /h/books/x save
        POST /tasks/{id} save
    """)
    assert not route_gaps(graph)


def test_nest_prefixes_versions_and_modules():
    graph = build("""
        --- shop/main.ts
        import { NestFactory } from "@nestjs/core";
        import { RequestMethod, VersioningType } from "@nestjs/common";
        const app = await NestFactory.create(App);
        app.setGlobalPrefix(config.get("app.prefix", { infer: true }), {
            exclude: [{ path: "health", method: RequestMethod.GET }],
        });
        app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
        --- shop/config.ts
        import { registerAs } from "@nestjs/config";
        export default registerAs("app", () => ({ prefix: process.env.PREFIX || "api" }));
        --- shop/cats.ts
        import { Controller, Get, Module, Post, UseGuards, Version, VERSION_NEUTRAL } from "@nestjs/common";
        import { RouterModule } from "@nestjs/core";
        class Guard { canActivate() {} }
        class Crud { @Get(":id") one() {} }
        @Controller("cats") class Cats extends Crud { @UseGuards(Guard) @Version(["2", "3"]) @Post() add() {} }
        @Controller({ path: "health", version: VERSION_NEUTRAL }) class Health { @Get() check() {} }
        @Module({ controllers: [Cats] }) class Pets {}
        @Module({ imports: [RouterModule.register([{ path: "pets", module: Pets }])] }) class App {}
        --- other/main.ts
        import { NestFactory } from "@nestjs/core";
        import { Controller, Get } from "@nestjs/common";
        NestFactory.create(App);
        @Controller() class Home { @Get("home") show() {} }
    """)
    assert handlers(graph) == lines("""
        GET /api/v1/pets/cats/:id Crud.one
        POST /api/v2/pets/cats Cats.add
        POST /api/v3/pets/cats Cats.add
        GET /health Health.check
        GET /home Home.show
    """)
    assert ("shop.cats.Cats.add", "shop.cats.Guard.canActivate") in edges(graph, "CALLS")


def test_routes_by_the_paths_of_files():
    graph = build("""
        --- web/package.json
        {"dependencies": {"next": "15"}}
        --- web/next.config.js
        module.exports = { basePath: "/shop" };
        --- web/src/app/(store)/api/[id]/route.ts
        function handle() {}
        export { handle as GET };
        export const POST = withUser(async (request) => {});
        export function helper() {}
        --- web/src/app/_private/route.ts
        export function GET() {}
        --- web/src/pages/api/old/index.js
        export default function old(req, res) {}
        --- web/client.js
        function load() { fetch("/shop/api/7"); }
        --- kit/package.json
        {"devDependencies": {"@sveltejs/kit": "2"}}
        --- kit/src/routes/feed/+server.js
        export function GET() {}
        --- nuxt/package.json
        {"dependencies": {"nuxt": "3"}}
        --- nuxt/server/api/items/[id].delete.ts
        export default defineEventHandler((event) => {});
        --- plain/app/route.ts
        export function GET() {}
    """)
    assert handlers(graph) == lines("""
        GET /shop/api/[id] handle
        POST /shop/api/[id] POST
        ANY /shop/api/old old
        GET /feed GET
        DELETE /api/items/[id] <default>
    """)
    assert [caller for caller, _ in requests(graph)] == ["load"]


def test_a_route_on_a_parameter_needs_no_known_handler():
    graph = build("""
        --- a.js
        function addRoutes(app, users) { app.get("/users", users.list); }
        addRoutes(require("express")(), container.get("users"));
    """)
    assert handlers(graph) == {"GET /users"}
