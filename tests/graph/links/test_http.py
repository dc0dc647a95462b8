import textwrap

import pytest

from tests.graph.links.helpers import doubts, joined, links

STOCK = """
    --- requirements.txt
    flask
    --- server.py
    from flask import Flask
    app = Flask(__name__)
    @app.get("/shelves/<id>")
    def show(id): ...
    @app.post("/shelves/<id>")
    def fill(id): ...
"""
TWIN = STOCK.replace("show", "twin_show").replace("fill", "twin_fill")

CLIENTS = {
    "requests": """
        --- a.py
        import os, requests
        HOST = os.getenv("STOCK_HOST", "stock")
        def send(n): requests.post("http://{host}:80/shelves/{n}".format(host=HOST, n=n))
    """,
    "httpx in a class": """
        --- a.py
        import httpx
        class Client:
            def __init__(self, base_url):
                self.http = httpx.AsyncClient(base_url=base_url)
            async def send(self, n): await self.http.post(f"/shelves/{n}")
        Client("http://stock:8000")
    """,
    "Flask's config": """
        --- app.py
        import os
        def create_app(app): app.config["SHELVES_URL"] = f"http://{os.getenv('A', 'stock')}/shelves"
        --- a.py
        from flask import current_app
        from requests import post
        def send(n): post(f"{current_app.config['SHELVES_URL']}/{n}")
    """,
    "axios with a default base": """
        --- setup.js
        import axios from "axios";
        axios.defaults.baseURL = process.env.REMOTE || "http://stock";
        --- a.js
        import axios from "axios";
        function send(n) { axios.post(`/shelves/${n}`); }
    """,
    "a fallback in Go": """
        --- a.go
        package a
        import ("net/http"; "os")
        func send() {
          host := os.Getenv("REMOTE")
          if host == "" { host = "stock" }
          http.Post("http://"+host+"/shelves/1", "", nil)
        }
    """,
    "aiohttp": """
        --- a.py
        import aiohttp
        async def send(n):
            async with aiohttp.ClientSession() as session:
                await session.post(f"http://stock/shelves/{n}")
    """,
    "pydantic settings": """
        --- .env.example
        UPSTREAM_URL=http://stock:8000
        --- a.py
        import requests
        from pydantic_settings import BaseSettings
        class Settings(BaseSettings):
            upstream_url: str = "http://localhost:1"
        settings = Settings()
        def send(n): requests.post(settings.upstream_url + f"/shelves/{n}")
    """,
    "a wrapper of fetch": """
        --- .env
        VITE_API_URL=http://stock
        --- http.ts
        export function api(path: string, init?: RequestInit) {
          return fetch(`${import.meta.env.VITE_API_URL}${path}`, { ...init, headers: {} });
        }
        --- a.ts
        import { api } from "./http";
        export function send(n: number) { return api(`/shelves/${n}`, { method: "POST" }); }
    """,
    "Angular": """
        --- environment.ts
        export const environment = { api: "http://stock" };
        --- a.ts
        import { HttpClient } from "@angular/common/http";
        import { environment } from "./environment";
        export class Shelves {
          constructor(private http: HttpClient) {}
          send(n: number) { return this.http.post<void>(`${environment.api}/shelves/${n}`, {}); }
        }
    """,
    "net/http": """
        --- a.go
        package a
        import ("fmt"; "net/http")
        type Client struct { baseURL string }
        func New(baseURL string) *Client { return &Client{baseURL: baseURL} }
        func (c *Client) send(n int) {
          http.NewRequest(http.MethodPost, fmt.Sprintf("%s/shelves/%d", c.baseURL, n), nil)
        }
        func main() { New("http://stock.shop.svc.cluster.local:80") }
    """,
    "RestTemplate": """
        --- src/main/resources/application.yml
        remote:
          url: ${REMOTE:http://stock}
        --- src/main/java/A.java
        import org.springframework.beans.factory.annotation.Value;
        import org.springframework.web.client.RestTemplate;
        class A {
          @Value("${remote.url}") String base;
          RestTemplate rest;
          void send(int n) { rest.postForObject(base + "/shelves/{n}", null, String.class, n); }
        }
    """,
    "RestClient with an injected parameter": """
        --- A.java
        import org.springframework.web.client.RestClient;
        class A {
          final RestClient rest;
          A(@Value("${remote:http://stock}") String where) { rest = RestClient.builder().baseUrl(where).build(); }
          void send(int n) { rest.post().uri("/shelves/{n}", n).retrieve(); }
        }
    """,
    "WebClient from a bean": """
        --- Setup.java
        import org.springframework.web.reactive.function.client.WebClient;
        class Setup { @Bean WebClient remote() { return WebClient.builder().baseUrl("http://stock").build(); } }
        --- A.java
        import org.springframework.web.reactive.function.client.WebClient;
        class A {
          WebClient remote;
          void send(int n) { remote.post().uri(b -> b.path("/shelves/{n}").build(n)).retrieve(); }
        }
    """,
    "Feign": """
        --- A.java
        import org.springframework.cloud.openfeign.FeignClient;
        import org.springframework.web.bind.annotation.*;
        @FeignClient(name = "stock", url = "${stock.url}", path = "/shelves")
        interface A { @RequestMapping(method = RequestMethod.POST, value = "/{n}") void send(int n); }
    """,
    "java.net.http": """
        --- A.java
        import java.net.URI;
        import java.net.http.HttpRequest;
        class A {
          void send(int n) { HttpRequest.newBuilder().uri(URI.create("http://stock/shelves/" + n)).POST(null).build(); }
        }
    """,
    "a typed HttpClient": """
        --- appsettings.json
        { "Remote": { "Url": "http://stock" } }
        --- Program.cs
        builder.Services.AddHttpClient<A>(c => c.BaseAddress = new Uri(builder.Configuration["Remote:Url"]));
        --- A.cs
        using System.Net.Http;
        class A(HttpClient http) { void send(int n) { http.PostAsJsonAsync($"shelves/{n}", n); } }
    """,
    "Guzzle": """
        --- a.php
        <?php
        use GuzzleHttp\\Client;
        function send($n) { $client = new Client(['base_uri' => 'http://stock']); $client->post("/shelves/$n"); }
    """,
    "Faraday": """
        --- a.rb
        def send(n)
          Faraday.new(url: "http://stock").post("/shelves/#{n}")
        end
    """,
    "reqwest": """
        --- src/main.rs
        fn send(n: u8) { reqwest::Client::new().post(format!("http://stock/shelves/{}", n)); }
    """,
}


@pytest.mark.parametrize("client", CLIENTS)
def test_the_host_picks_among_services_with_the_same_route(client):
    system = joined(client=CLIENTS[client], stock=STOCK, twin=TWIN)
    [(sender, key, handler)] = links(system)
    assert (sender.rpartition(".")[2], key, handler) == ("send", "POST /shelves/<id>", "fill")
    assert not doubts(system)


GATEWAYS = {
    "nginx.conf": """
        upstream pool { server stock:8000; }
        server { location /api/s/ { proxy_pass http://pool/; } }
    """,
    "default.conf": "location /api/s/ { rewrite ^/api/s/(.*)$ /$1 break; proxy_pass http://stock:8000; }",
    "application.yml": """
        spring.cloud.gateway.routes:
          - uri: lb://stock
            predicates: [Path=/api/s/**]
            filters: ['RewritePath=/api/s/(?<rest>.*), /$\\{rest}']
    """,
    "application.properties": "zuul.routes.s.path=/api/s/**\nzuul.routes.s.serviceId=stock",
    "ocelot.json": """{"Routes": [{"UpstreamPathTemplate": "/api/s/{all}", "DownstreamPathTemplate": "/{all}",
        "DownstreamHostAndPorts": [{"Host": "stock", "Port": 80}]}]}""",
    "appsettings.json": """{"ReverseProxy": {
        "Routes": {"s": {"ClusterId": "c", "Match": {"Path": "/api/s/{**all}"},
            "Transforms": [{"PathRemovePrefix": "/api/s"}]}},
        "Clusters": {"c": {"Destinations": {"d": {"Address": "http://stock"}}}}}}""",
    "ingress.yaml": """
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {annotations: {nginx.ingress.kubernetes.io/rewrite-target: /$2}}
        spec: {rules: [{http: {paths: [{path: /api/s(/|$)(.*), backend: {service: {name: stock}}}]}}]}
    """,
}


@pytest.mark.parametrize("name", GATEWAYS)
def test_a_gateway_strips_its_prefix(name):
    page = "--- page.js\nfunction load(n) { return fetch('/api/s/shelves/' + n); }\n"
    gateway = {name: textwrap.dedent(GATEWAYS[name])}
    assert links(joined(page=page, gateway=gateway, stock=STOCK, twin=TWIN)) == {("load", "GET /shelves/<id>", "show")}


def test_a_deployment_in_a_third_project_gives_the_address():
    client = """
        --- a.py
        import os, requests
        def send(): requests.get(os.environ["NEXT"] + "/shelves/1")
    """
    deployment = """
        --- all.yaml
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: caller}
        spec: {template: {spec: {containers: [{image: "ghcr.io/acme/client:1", env: [{name: NEXT, value: "http://east"}]}]}}}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: east}
        spec: {selector: {tier: east}}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: east-v2}
        spec: {template: {metadata: {labels: {tier: east}}, spec: {containers: [{image: "acme/twin:2"}]}}}
    """.replace("---\n", "--- \n")
    without = joined(client=client, stock=STOCK, twin=TWIN)
    assert (links(without), doubts(without)) == (set(), {("ambiguous_link", "send")})
    system = joined(client=client, stock=STOCK, twin=TWIN, deployment=deployment)
    assert (links(system), doubts(system)) == ({("send", "GET /shelves/<id>", "twin_show")}, set())


def test_a_base_that_is_not_known_links_only_where_its_name_agrees():
    client = """
        --- a.py
        import os, requests
        def named(): requests.get(os.environ["STOCK_SERVICE_URL"] + "/shelves/1")
        def elsewhere(): requests.get(os.environ["GITLAB_URL"] + "/shelves/1")
        def public(): requests.get("https://example.com/shelves/1")
        def other_service(): requests.get("http://billing/shelves/1")
        def anything(link): requests.get(link)
    """
    system = joined(client=client, stock=STOCK)
    assert links(system) == {("named", "GET /shelves/<id>", "show")}
    assert system.links[0].is_inferred
    assert doubts(system) == {
        ("runtime_value", "elsewhere"),
        ("runtime_value", "anything"),
        ("unread_link", "public"),
        ("unread_link", "other_service"),
    }


def test_a_published_port_picks_a_service_on_this_machine():
    client = """
        --- compose.yaml
        services:
          one: {build: ../stock, ports: ["8001:80"]}
          two: {build: ../twin, ports: ["8002:80"]}
        --- a.js
        function second() { fetch("http://localhost:8002/shelves/1"); }
        function either() { fetch("/shelves/1"); }
    """
    system = joined(client=client, stock=STOCK, twin=TWIN)
    assert links(system) == {("second", "GET /shelves/<id>", "twin_show")}
    assert doubts(system) == {("ambiguous_link", "either")}


def test_a_generated_client_reaches_the_one_service_that_fits():
    client = """
        --- sdk.ts
        import { request } from "./core";
        export function load(id: number) { return request({ method: "GET", url: "/shelves/{id}", path: { id } }); }
    """
    assert links(joined(client=client, stock=STOCK)) == {("load", "GET /shelves/<id>", "show")}


def test_each_branch_sends_to_its_own_service():
    client = """
        --- A.java
        import org.springframework.web.client.RestTemplate;
        class A {
          void send(RestTemplate rest, boolean east) {
            String url = "";
            if (east) { url = "http://stock/shelves/1"; } else { url = "http://twin/shelves/1"; }
            rest.getForObject(url, String.class);
          }
        }
    """
    assert {handler for _, _, handler in links(joined(client=client, stock=STOCK, twin=TWIN))} == {"show", "twin_show"}


def test_a_service_whose_route_is_not_known_is_linked_with_a_gap():
    client = "--- a.py\nimport requests\ndef send(): requests.get('http://stock/other')\n"
    system = joined(client=client, stock=STOCK)
    assert (links(system), doubts(system)) == ({("send", "GET /other", "stock")}, {("runtime_value", "send")})


@pytest.mark.parametrize(
    "routing",
    [
        "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}-pantry",
        "static_resources:\n  route_config:\n    virtual_hosts: []",
    ],
    ids=["Helm", "Envoy"],
)
def test_a_request_that_an_unread_file_may_route_is_a_gap(routing):
    sender = """
        --- a.py
        import requests
        def inside(): requests.get("http://live-pantry/jars")
        def outside(): requests.get("https://example.com/jars")
    """
    assert doubts(joined(sender=sender)) == set()
    assert doubts(joined(sender=sender, deploy={"chart/a.yaml": routing})) == {("runtime_value", "inside")}


@pytest.mark.parametrize(
    ("framework", "reached"), [("flask import Flask", "jars"), ("fastapi import FastAPI", "pantry")]
)
def test_head_reaches_get_only_where_the_framework_lets_it(framework, reached):
    pantry = f"--- a.py\nfrom {framework} as App\napp = App()\n@app.get('/jars')\ndef jars(): ...\n"
    sender = "--- a.py\nimport requests\ndef peek(): requests.head('http://pantry/jars')\n"
    assert [receiver for _, _, receiver in links(joined(pantry=pantry, sender=sender))] == [reached]


def test_a_gateway_that_sends_everything_to_this_machine_is_passed_once():
    gateway = {"nginx.conf": "location / { proxy_pass http://localhost:3000; }"}
    page = "--- page.js\nfunction load() { fetch('/shelves/1'); }\n"
    assert links(joined(page=page, gateway=gateway, stock=STOCK)) == {("load", "GET /shelves/<id>", "show")}


@pytest.mark.parametrize("route", ["/*", "/api/:name", "/:shelf/:id"])
def test_a_route_that_fits_any_words_draws_no_request_from_another_project(route):
    player = {
        "server.js": f"const app = require('express')();\napp.get('{route}', function serve() {{}});\n",
        "nginx.conf": "location / { proxy_pass http://player:3000; }",
    }
    page = "--- page.js\nfunction load() { fetch('/api/shelves'); }\n"
    assert not links(joined(page=page, player=player))
    assert links(joined(player=player | {"page.js": page.partition("\n")[2]})) == {("load", f"GET {route}", "serve")}


def test_a_request_passes_the_profile_that_leads_somewhere_and_a_stock_image_of_nginx():
    rule = "zuul.routes.all.path=/api/**\nzuul.routes.all.url="
    gateway = {
        "application-dev.properties": rule + "http://nowhere",
        "application-prod.properties": rule + "http://edge",
        "compose.yaml": "services: {edge: {image: nginx, volumes: ['./edge/a.conf:/etc/nginx/conf.d/a.conf:ro']}}",
        "edge/a.conf": "location /s/ { proxy_pass http://stock/; }",
    }
    page = "--- page.js\nfunction load() { fetch('/api/s/shelves/1'); }\n"
    assert links(joined(page=page, gateway=gateway, stock=STOCK, twin=TWIN)) == {("load", "GET /shelves/<id>", "show")}
