"""The rarer ways to declare a route and to request it."""

import pytest

from tests.frameworks.helpers import requests, routes
from tests.resolve.helpers import build

FORMS = {
    "mounted": """
        --- a.py
        import httpx
        from fastapi import FastAPI
        outer = FastAPI()
        inner = FastAPI()
        def view(): ...
        inner.add_api_route("/x", view, methods=["PUT"])
        outer.mount("/v1", inner)
        async def send():
            async with httpx.AsyncClient(transport=httpx.ASGITransport(app=outer), base_url="http://test") as client:
                await client.put("/v1/x")
    """,
    "quart": """
        --- a.py
        import quart, requests
        app = quart.Quart("a")
        @app.put("/v1/x")
        def view(): ...
        def send(): requests.Session().put("http://localhost/{}/x".format("v1"))
    """,
    "api_view": """
        --- a.py
        from django.urls import path
        from rest_framework.decorators import api_view
        from rest_framework.test import APIClient
        @api_view(["PUT"])
        def view(request): ...
        urlpatterns = [path("v1/x", view)]
        def send(): APIClient().put("/v1/x")
    """,
    "gin": """
        --- a.go
        package a
        import ("net/http/httptest"; "github.com/gin-gonic/gin")
        type Server struct { router *gin.Engine }
        func view(c *gin.Context) {}
        func (s *Server) routes() { s.router.Group("/v1").Match([]string{"PUT"}, "/x", view) }
        func send() { httptest.NewRequest("PUT", "/v1/x", nil) }
    """,
    "express": """
        --- a.ts
        import express from "express";
        import wrap from "express-async-handler";
        class Controller { view() {} }
        const base = process.env.API ?? "http://localhost:3000";
        express().put("/v1/x", wrap(new Controller().view));
        function send() { fetch(`${base}/v1/x`, { method: "put" }); }
    """,
    "spring": """
        --- A.java
        import org.springframework.boot.test.web.client.TestRestTemplate;
        import org.springframework.web.bind.annotation.*;
        @RestController class A {
            @PutMapping(value = "v1/x") void view() {}
            void send(TestRestTemplate rest) { rest.put("/v1/x", null); }
        }
    """,
}


@pytest.mark.parametrize("form", FORMS)
def test_a_request_reaches_its_route(form):
    graph = build(FORMS[form])
    [(caller, handler)] = requests(graph)
    assert (caller, handler.rpartition(".")[2]) == ("send", "view")
    assert routes(graph) == [f"PUT /v1/x {handler}"]


@pytest.mark.parametrize(("use", "expected"), [("view(c)", []), ("e.ServeHTTP(nil, r)", [("send", "a.view")])])
def test_a_request_that_only_fills_a_context_reaches_no_route(use, expected):
    graph = build(f"""
        --- a.go
        package a
        import ("net/http/httptest"; "github.com/labstack/echo/v4")
        func view(c echo.Context) error {{ return nil }}
        func send() {{
          e := echo.New()
          e.GET("/", view)
          r := httptest.NewRequest("GET", "/", nil)
          c := e.NewContext(r, nil)
          {use}
        }}
    """)
    assert list(requests(graph)) == expected


def test_a_request_may_be_a_literal_in_go():
    graph = build("""
        --- a.go
        package a
        import ("net/http"; "net/url")
        func view(w http.ResponseWriter, r *http.Request) {}
        func serve() { http.HandleFunc("PUT /v1/x", view) }
        func send() {
          address, _ := url.Parse("http://localhost:8080/v1/x")
          http.DefaultClient.Do(&http.Request{Method: http.MethodPut, URL: address})
        }
        func cookies(header http.Header) { (&http.Request{Header: header}).Cookies() }
    """)
    assert requests(graph) == [("send", "a.view")]
