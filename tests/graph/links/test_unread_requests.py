"""A request in an unusual form is linked or is a gap. It never passes in silence."""

import pytest

from tests.graph.links.helpers import doubts, joined, links
from tests.graph.links.test_http import STOCK, TWIN

LINKED = {
    "a session of no known type": """
        --- a.py
        class C:
            def __init__(self, session): self.session = session
            def send(self, n): self.session.post(f"http://stock/shelves/{n}")
    """,
    "the same, with a base from a setting": """
        --- a.py
        import os
        BASE = os.environ["STOCK_URL"]
        async def send(request, n): await request.app.state.http.post(f"{BASE}/shelves/{n}")
    """,
    "http.client": """
        --- a.py
        import http.client
        def send(n):
            c = http.client.HTTPConnection("stock", 80)
            c.request("POST", f"/shelves/{n}")
    """,
    "a request that httpx builds": """
        --- a.py
        import httpx
        def send(n):
            c = httpx.Client()
            c.send(c.build_request("POST", f"http://stock/shelves/{n}"))
    """,
    "a namespace in the host": """
        --- a.py
        import requests
        def send(n): requests.post(f"http://stock.prod:80/shelves/{n}")
    """,
    "a company's domain": """
        --- a.py
        import requests
        def send(n): requests.post(f"https://stock.internal.acme.com/shelves/{n}")
    """,
    "Node's http": """
        --- a.js
        const http = require("http");
        function send(n) { http.get(`http://stock/shelves/${n}`, () => {}); }
    """,
    "XMLHttpRequest": """
        --- a.js
        function send(n) { const x = new XMLHttpRequest(); x.open("POST", `/shelves/${n}`); }
    """,
    "EventSource": """
        --- a.js
        function send(n) { new EventSource(`http://stock/shelves/${n}`); }
    """,
    "a library of no table": """
        --- a.go
        package a
        import "github.com/hashicorp/go-retryablehttp"
        func send() { retryablehttp.Get("http://stock/shelves/1") }
    """,
    "Micronaut": """
        --- A.java
        import io.micronaut.http.annotation.*;
        import io.micronaut.http.client.annotation.Client;
        @Client("stock")
        interface A { @Get("/shelves/{id}") String send(String id); }
    """,
    "PHP's streams": """
        --- a.php
        <?php function send() { file_get_contents("http://stock/shelves/1"); }
    """,
    "MicroProfile": """
        --- application.properties
        quarkus.rest-client.remote.url=http://stock
        --- A.java
        import jakarta.ws.rs.*;
        @Path("/shelves") @RegisterRestClient(configKey = "remote")
        interface A { @GET @Path("/{id}") String send(String id); }
    """,
    "a Feign client that inherits its methods": """
        --- Api.java
        import org.springframework.web.bind.annotation.*;
        interface Api { @GetMapping("/shelves/{id}") String send(String id); }
        --- A.java
        import org.springframework.cloud.openfeign.FeignClient;
        @FeignClient("stock") interface A extends Api {}
    """,
    "a RequestEntity": """
        --- A.java
        class A { void send(RestTemplate rest) { rest.exchange(RequestEntity.get("http://stock/shelves/1").build()); } }
    """,
    "Spring's configuration properties": """
        --- application.properties
        shop.remote.place=http://stock
        --- A.java
        @ConfigurationProperties(prefix = "shop") record Shop(Remote remote) {}
        record Remote(String place) {}
        class A { void send(RestTemplate rest, Shop shop) { rest.getForObject(shop.remote().place() + "/shelves/1"); } }
    """,
    "a bare new in C#": """
        --- A.cs
        class A { void Send() { HttpRequestMessage message = new(HttpMethod.Get, "http://stock/shelves/1"); } }
    """,
    "a class of options": """
        --- appsettings.json
        {"Urls": {"Warehouse": "http://stock"}}
        --- A.cs
        class UrlsConfig { public string Warehouse { get; set; } }
        class A { HttpClient c; UrlsConfig urls; void Send() { c.GetAsync(urls.Warehouse + "/shelves/1"); } }
    """,
    "a section of the configuration": """
        --- appsettings.json
        {"Locations": {"RemoteApi": "stock:80"}}
        --- A.cs
        class A(HttpClient http, IConfiguration config) {
          void Send() { var to = config.GetSection("Locations")["RemoteApi"]; http.GetAsync($"http://{to}/shelves/1"); }
        }
    """,
}


@pytest.mark.parametrize("client", LINKED)
def test_a_request_is_linked(client):
    system = joined(client=LINKED[client], stock=STOCK, twin=TWIN.replace("shelves", "jars"))
    assert [(each.receiver.name, each.key.partition(" ")[2]) for each in system.links] == [("stock", "/shelves/<id>")]
    assert not doubts(system)


NOT_FOLLOWED = {
    "an address in the code": """
        --- a.py
        import requests
        def send(m, n): getattr(requests, m)(f"http://stock/shelves/{n}")
    """,
    "an address in a deployment": """
        --- docker-compose.yml
        services:
          shop: {build: ., environment: ["STOCK_URL=http://stock"]}
        --- a.py
        import company_sdk
        def send(): company_sdk.call("STOCK_URL")
    """,
    "a host of no known service": """
        --- a.py
        import requests
        def send(n): requests.post(f"http://inventory-prod:80/shelves/{n}")
    """,
    "an IP address": """
        --- a.py
        import requests
        def send(n): requests.post(f"http://10.0.0.7:80/shelves/{n}")
    """,
    "a prefix that no known gateway strips": """
        --- a.js
        function send(n) { fetch(`/api/v1/shelves/${n}`); }
    """,
}


@pytest.mark.parametrize("client", NOT_FOLLOWED)
def test_a_sign_of_a_request_is_a_gap_for_the_routes_that_it_may_reach(client):
    system = joined(client=NOT_FOLLOWED[client], stock=STOCK)
    assert not links(system)
    assert [(each.project, each.gap.cause, each.gap.names) for each in system.doubts] == [
        ("client", "unread_link", ("id",))
    ]
    assert not doubts(joined(client=NOT_FOLLOWED[client]))


def test_what_is_no_request_is_neither_a_link_nor_a_gap():
    client = """
        --- compose.yaml
        services:
          client: {build: ., environment: ["CORS_ORIGIN=http://stock", "QUEUE=stock"]}
        --- a.py
        import requests
        def look(request, cache_client, url):
            request.session.get("shelves")
            cache_client.get(url)
            requests.get("https://api.github.com/repos/1")
        --- tests/test_a.py
        def test_it(mock_client): mock_client.get("http://stock/shelves/1")
    """
    system = joined(client=client, stock=STOCK)
    assert (links(system), doubts(system)) == (set(), set())


def test_an_image_with_no_source_among_services_is_not_the_project_around_them():
    system = joined(
        shop="""
        --- package.json
        {}
        --- compose.yaml
        services:
          proxy: {build: {context: ., dockerfile: src/proxy/Dockerfile}}
        --- src/page/package.json
        {}
        --- src/page/a.js
        function send() { fetch("http://proxy/jars"); }
        """
    )
    assert not links(system)
