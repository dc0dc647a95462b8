import textwrap

import pytest

from codewitness.frameworks.deployment.files import addresses_in
from codewitness.indexing.sources import is_wanted, kept_text
from tests.resolve.helpers import build

SECRET = "hunter2"
FILES = {
    ".env": f"""
        STOCK_URL=http://admin:{SECRET}@stock:80/api?token={SECRET}
        DB_PASSWORD={SECRET}
        DATABASE_URL=postgres://app:{SECRET}@db/app
        ALERTS_URL=https://hooks.example.com/services/{SECRET}
        REPORT_URL=https://example.com/v1/{SECRET}
        QUEUE_PASSWORD={SECRET}
        QUEUE_ACCESS_KEY_ID={SECRET}
        SIGNING={SECRET}
        ODD_URL=http://app:{SECRET}/x@stock
    """,
    "Dockerfile": f"FROM x\nENV STOCK_URL=http://stock:80/api \\\n API_KEY={SECRET}\nRUN login {SECRET}",
    "compose.yaml": f"""
        services:
          web:
            image: web
            command: run --password {SECRET}
            environment:
              - STOCK_URL=http://stock:80/api
              - TOKEN=${{TOKEN:-{SECRET}}}
              - A_HOST=${{PASSWORD:-{SECRET}}}
    """,
    "k8s/web.yml": f"""
        apiVersion: v1
        kind: Secret
        stringData: {{HOST: {SECRET}}}
        ---
        apiVersion: v1
        kind: ConfigMap
        data: {{STOCK_URL: "http://stock:80/api", secret: {SECRET}}}
    """,
    "application.yml": f"""
        stock.url: http://stock:80/api
        spring.datasource: {{password: "${{DB_PASSWORD:{SECRET}}}", url: "jdbc:mysql://db?password={SECRET}"}}
    """,
    "appsettings.json": f'{{"Stock": {{"Url": "http://stock:80/api"}}, "Links": {{"Queue": "pw={SECRET}"}}}}',
    "nginx.conf": f"""
        location /s {{ proxy_set_header Key {SECRET}; proxy_pass http://stock:80/api; }}
        location /chat {{ proxy_pass https://api.example.com/bot{SECRET}/; }}
    """,
}


@pytest.mark.parametrize("path", FILES)
def test_a_deployment_file_keeps_its_addresses_and_no_secret(path):
    kept = kept_text(path, textwrap.dedent(FILES[path]))
    assert is_wanted(path)
    assert "http://stock:80/api" in kept
    assert SECRET not in kept


@pytest.mark.parametrize(
    "text",
    [
        "services:\n  {{ .Values.name }}: [",
        "services:\n  web: 3\n  db: {build: [], image: {}, ports: 1, environment: 2, networks: [a]}",
        "services: " + "[" * 5000,
    ],
)
def test_a_malformed_file_has_no_addresses(text):
    assert not any(each.settings for each in addresses_in(kept_text("compose.yml", text)).workloads)


def test_aliases_cannot_make_settings_vast():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    text = "\n".join(["stock.url: http://stock", "a0: &a0 [x]", *levels])
    assert addresses_in(kept_text("application.yml", text)).settings[0].values == {"stock.url": "http://stock"}


def test_a_service_is_a_folder_with_a_manifest_or_an_image():
    graph = build("""
        --- cart/src/Cart.csproj
        <Project />
        --- cart/src/Cart.cs
        --- rates/Dockerfile
        --- rates/html/composer.json
        {}
        --- rates/html/index.php
        --- stock/src/main/java/A.java
        --- database/Dockerfile
        --- tests/fixtures/package.json
        {}
        --- tests/fixtures/a.js
    """)
    assert [node.properties["name"] for node in graph.nodes if node.label == "Service"] == ["cart", "rates", "stock"]
