from tests.frameworks.helpers import requests, routes
from tests.resolve.helpers import build


def test_express_routers_and_their_clients():
    graph = build("""
        --- server/users.js
        const router = require("express").Router();
        function show(req, res) {}
        function save(req, res) {}
        function auth(req, res, next) {}
        router.get("/:id", auth, show);
        router.route("/").post(save).delete((req, res) => {});
        module.exports = router;
        --- server/health.ts
        import { Router } from "express";
        const checks = Router();
        export function alive() {}
        checks.all("/health", alive);
        export default checks;
        --- server/extra.js
        function ping() {}
        module.exports = function (server) { server.get("/ping", ping); };
        --- server/app.js
        const express = require("express");
        import health from "./health";
        const app = express();
        app.use("/api/users", express.json(), require("./users"));
        app.use(express.json(), health);
        require("./extra")(app);
        app.get("view engine");
        function decoy(router) { router.get("/decoy", decoy); new Map().get("/ping", 1); }
        module.exports = app;
        --- web/client.ts
        import axios from "axios";
        import request from "supertest";
        const api = axios.create({ baseURL: "/api" });
        const other = axios.create({ baseURL: "https://example.com/api" });
        function load(id) { return fetch(`/api/users/${id}`); }
        function store() { return fetch("/api/users", { method: "POST" }); }
        function instance(id) { return api.get<string>("/users/" + id); }
        function configured() { return axios({ url: "/api/users", method: "delete" }); }
        function tested() { return request(require("../server/app")).get("/ping"); }
        function foreign() { other.get("/users/1"); fetch("https://example.com/health"); fetch("//example.com/ping"); }
        function unknownMethod(options) { return fetch("/api/users/1", options); }
    """)
    assert routes(graph) == [
        "ANY /health server.health.alive",
        "DELETE /api/users/ server.users.<DELETE />",
        "GET /api/users/:id server.users.show",
        "GET /ping server.extra.ping",
        "POST /api/users/ server.users.save",
    ]
    assert requests(graph) == [
        ("configured", "server.users.<DELETE />"),
        ("instance", "server.users.show"),
        ("load", "server.users.show"),
        ("store", "server.users.save"),
        ("tested", "server.extra.ping"),
    ]


def test_gin_groups_and_net_http():
    graph = build("""
        --- go.mod
        module example.com/shop
        --- api/users.go
        package api
        import "github.com/gin-gonic/gin"
        func show(c *gin.Context) {}
        func Register(group *gin.RouterGroup) { group.GET("/:id", show) }
        --- cmd/main.go
        package main
        import (
            "fmt"
            "net/http"
            "net/http/httptest"
            "example.com/shop/api"
            "github.com/gin-gonic/gin"
        )
        type Store struct{}
        func (Store) GET(key string, then func()) {}
        type Files struct{}
        func (Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
        func item(w http.ResponseWriter, r *http.Request) {}
        func login(c *gin.Context) {}
        func main() {
            r := gin.Default()
            v1 := r.Group("/v1")
            v1.Handle(http.MethodPost, "login", login)
            api.Register(v1.Group("/users"))
            Store{}.GET("/decoy", main)
            inner := http.NewServeMux()
            inner.HandleFunc("PUT /items/{id}", item)
            http.Handle("/old/", http.StripPrefix("/old", inner))
            http.Handle("/files/", Files{})
        }
        func fetch(id int) { http.Get(fmt.Sprintf("http://localhost:8080/v1/users/%d", id)) }
        func put() { http.NewRequest(http.MethodPut, "http://localhost/old/items/1", nil) }
        func download() { s := httptest.NewServer(nil); http.Get(s.URL + "/files/a/b.txt") }
        func foreign(base string) { http.Get("https://example.com/v1/users/1"); http.Get(base + "/v1/users/1") }
    """)
    assert routes(graph) == [
        "ANY /files/ cmd.Files.ServeHTTP",
        "GET /v1/users/:id api.show",
        "POST /v1/login cmd.login",
        "PUT /old/items/{id} cmd.item",
    ]
    assert requests(graph) == [("download", "cmd.Files.ServeHTTP"), ("fetch", "api.show"), ("put", "cmd.item")]


def test_spring_mappings_and_their_clients():
    graph = build("""
        --- src/main/java/shop/Users.java
        package shop;
        import org.springframework.http.*;
        import org.springframework.web.bind.annotation.*;
        @RestController
        @RequestMapping(Users.BASE + "/users")
        class Users {
            static final String BASE = "/api";
            @GetMapping({"/{id}", "/by-id/{id}"}) void show() {}
            @PostMapping void save() {}
            @RequestMapping(path = "/{id}", method = RequestMethod.DELETE) void drop() {}
        }
        --- src/main/java/shop/Remote.java
        package shop;
        import org.springframework.cloud.openfeign.FeignClient;
        import org.springframework.web.bind.annotation.GetMapping;
        @FeignClient("billing") interface Remote { @GetMapping("/decoy") void bill(); }
        --- src/main/java/shop/Client.java
        package shop;
        import org.springframework.http.HttpMethod;
        import org.springframework.web.client.RestTemplate;
        import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
        class Client {
            RestTemplate rest;
            void load() { rest.getForObject("http://localhost:8080/api/users/{id}", String.class, 1); }
            void remove(int id) { rest.exchange("http://localhost/api/users/" + id, HttpMethod.DELETE, null, null); }
            void mocked() { post("/api/users"); }
            void foreign() { rest.getForObject("https://example.com/api/users/1", String.class); }
        }
    """)
    assert routes(graph) == [
        "DELETE /api/users/{id} shop.Users.drop",
        "GET /api/users/by-id/{id} shop.Users.show",
        "GET /api/users/{id} shop.Users.show",
        "POST /api/users shop.Users.save",
    ]
    assert requests(graph) == [
        ("load", "shop.Users.show"),
        ("mocked", "shop.Users.save"),
        ("remove", "shop.Users.drop"),
    ]
