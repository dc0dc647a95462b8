import pytest

from codewitness.text.decoding import decode
from tests.resolve.helpers import build, edges

MANIFESTS = {
    "pyproject.toml": (
        """[project]
name = "shop"
dependencies = ["Flask[async] >= 3.0 ; python_version > '3'", "typing_extensions", 7]
optional-dependencies.all = ["shop[yaml]", "PyYAML (>=6)"]
[dependency-groups]
dev = ["pytest", {include-group = "lint"}]
[tool.poetry.dependencies]
python = "^3.11"
httpx = {version = "^0.27"}
[tool.poetry.group.lint.dependencies]
ruff = "*"
""",
        {"flask >=3.0", "typing-extensions", "pyyaml >=6", "pytest", "httpx ^0.27", "ruff *"},
    ),
    "setup.cfg": (
        "[options]\ninstall_requires =\n  click>=8\n  # note\n[options.extras_require]\nfast = ujson; orjson\n",
        {"click >=8", "ujson", "orjson"},
    ),
    "requirements/dev.txt": (
        "-r base.txt\n# old\nrich==13.0 \\\n  --hash=sha256:0\n-e git+https://example.com/x#egg=tool\n"
        "./local\nsix # why\n",
        {"rich ==13.0", "tool", "six"},
    ),
    "Pipfile": ('[packages]\nrequests = "*"\n', {"requests *"}),
    "package.json": (
        '{"dependencies": {"express": "^4"}, "devDependencies": {"@types/node": "20"}, "peerDependencies": []}',
        {"express ^4", "@types/node 20"},
    ),
    "go.mod": (
        "module a.io/x\nrequire a.io/one v1.0.0\nrequire (\n\ta.io/two v2.0.0\n\ta.io/far v1.0.0 // indirect\n)\n"
        "exclude (\n\ta.io/bad v1.0.0\n)\n",
        {"a.io/one v1.0.0", "a.io/two v2.0.0"},
    ),
    "Cargo.toml": (
        '[dependencies]\nserde = "1"\njson = {package = "serde_json", version = "1.1"}\n'
        '[target."cfg(unix)".dev-dependencies]\nlibc = {workspace = true}\n',
        {"serde 1", "serde_json 1.1", "libc"},
    ),
    "pom.xml": (
        """<?xml version="1.0" encoding="ISO-8859-1"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"><properties><v>2.0</v></properties>
<dependencies><dependency><groupId>a.b</groupId><artifactId>c</artifactId><version>${v}</version></dependency>
</dependencies><build><plugins><plugin><dependencies><dependency><groupId>x</groupId><artifactId>y</artifactId>
</dependency></dependencies></plugin></plugins></build></project>""",
        {"a.b:c 2.0"},
    ),
    "build.gradle.kts": ('dependencies {\n  implementation("a.b:c:1.0")\n  // api("x:y:1")\n}\n', {"a.b:c 1.0"}),
    "composer.json": ('{"require": {"php": "8", "psr/log": "^3"}}', {"psr/log ^3"}),
    "Gemfile": ("gem 'rack', '~> 3'\n# gem 'old'\n", {"rack ~> 3"}),
    "App.csproj": (
        '<Project><ItemGroup><PackageReference Include="A.B" Version="1"/></ItemGroup></Project>',
        {"A.B 1"},
    ),
    "pubspec.yaml": (
        "name: app\ndependencies:\n  http: ^1.0\n  flutter:\n    sdk: flutter\n",
        {"http ^1.0", "flutter"},
    ),
}


def packages(files):
    graph = build(files)
    found = [node.properties for node in graph.nodes if node.label == "Package"]
    assert edges(graph, "DEPENDS_ON") == {("demo", each["name"]) for each in found}
    return {f"{each['name']} {each.get('version', '')}".strip() for each in found}


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_manifest_is_read_however_it_was_saved(path):
    text, expected = MANIFESTS[path]
    assert packages({path: text}) == expected
    assert packages({f"sub/{path}": decode(text.replace("\n", "\r\n").encode("utf-8-sig"))}) == expected


@pytest.mark.parametrize("broken", ["", "[[", "<a>", "[1]", "project = 1", "\0\1", "[" * 50_000])
def test_malformed_manifests_cost_only_themselves(broken):
    files = {f"broken/{path}": broken for path in MANIFESTS}
    assert packages(files | {"requirements.txt": "six"}) == {"six"}


def test_the_root_settles_a_version_and_workspace_members_are_no_dependencies():
    assert packages({
        "a/package.json": '{"name": "a", "dependencies": {"b": "*", "react": "17"}}',
        "b/package.json": '{"name": "b"}',
        "package.json": '{"dependencies": {"react": "18"}}',
    }) == {"react 18"}  # fmt: skip


def test_outside_names_carry_the_name_of_the_dependency_that_supplies_them():
    graph = build("""
        --- requirements.txt
        PyYAML
        python-dateutil
        Flask
        --- app.py
        import yaml, dateutil.parser, flask, json
        --- go.mod
        module a.io/app
        require a.io/kit v1.0.0
        --- main.go
        package main
        import ("a.io/kit/log"; "a.io/kitchen")
        --- build.gradle
        implementation 'com.fasterxml.jackson.core:jackson-databind:2'
        implementation 'org.apache.commons:commons-lang3:3'
        --- App.java
        import com.fasterxml.jackson.databind.ObjectMapper;
        import org.apache.commons.lang3.StringUtils;
        import org.apache.commons.io.FileUtils;
    """)
    assert {node.properties["package"] for node in graph.nodes if node.label == "External"} == {
        *("pyyaml", "python-dateutil", "flask", "json", "a.io/kit", "a.io/kitchen"),
        *("com.fasterxml.jackson.core:jackson-databind", "org.apache.commons:commons-lang3", "org.apache.commons.io"),
    }


def test_what_is_inherited_renamed_or_commented_out():
    graph = build(
        {
            "pom.xml": """<project><groupId>a</groupId><artifactId>top</artifactId>
                <properties><base>1</base><one>${base}.0</one></properties>
                <dependencyManagement><dependencies><dependency>
                  <groupId>x</groupId><artifactId>managed</artifactId><version>${base}.5</version>
                </dependency></dependencies></dependencyManagement></project>""",
            "part/pom.xml": """<project><parent><groupId>a</groupId><artifactId>top</artifactId></parent>
                <artifactId>part</artifactId><properties><base>2</base></properties><dependencies>
                <dependency><groupId>x</groupId><artifactId>managed</artifactId></dependency>
                <dependency><groupId>x</groupId><artifactId>plain</artifactId><version>${one}</version></dependency>
                </dependencies></project>""",
            "build.gradle": "include '**/*.x'\napi 'x:kept:1'\n/*\napi 'x:gone:1'\n*/\n",
            "Gemfile": "=begin\ngem 'gone'\n=end\n",
            "Cargo.toml": '[workspace.dependencies]\ndice = { package = "rand", version = "1" }\n',
            "game/Cargo.toml": "[dependencies]\ndice.workspace = true\n",
        }
    )
    found = {node.properties["name"]: node.properties["version"] for node in graph.nodes if node.label == "Package"}
    assert found == {"x:managed": "2.5", "x:plain": "2.0", "x:kept": "1", "rand": "1"}
