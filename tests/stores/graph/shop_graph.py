"""A made-up graph with every label, relationship and property of the schema."""

from codewitness.graph.model import Edge, Graph, Node

MODULES = {
    "app/api.py": "HTTP handlers.",
    "app/services.py": "Use cases. TODO: split up.",
    "app/models.py": None,
    "app/storage/db.py": "Persistence.",
    "app/storage/cache.py": None,
    "tests/test_shop.py": None,
}

# By module: a capital makes a class, all capitals a constant, and a dot nests.
SYMBOLS = {
    "app/api.py": "main register checkout health call_health _unused",
    "app/services.py": """BaseService BaseService.run UserService UserService.run UserService.get_user
        UserService.normalise AdminService AdminService.run create_order validate""",
    "app/models.py": "User User.__init__ User.validate Order ShopError MAX_ITEMS",
    "app/storage/db.py": "Repository Repository.load_all SqlRepository SqlRepository.load_all save_user DEFAULT_URL",
    "app/storage/cache.py": "load_cached walk",
    "tests/test_shop.py": "test_register",
}

DETAILS = {
    "register": {"decorators": ["app.post", "post"], "docstring": "Sign a user up.", "complexity": 7},
    "checkout": {"decorators": ["app.post", "post", "login_required"], "is_async": True},
    "health": {"decorators": ["app.get", "get"]},
    "create_order": {
        "parameters": ["user", "items", "coupon", "note"],
        "complexity": 14,
        "docstring": "Café ☕ order.",
    },
    "load_cached": {"decorators": ["functools.cache", "cache"], "return_type": "User | None", "docstring": " "},
    "UserService.normalise": {"decorators": ["staticmethod"], "parameters": ["text"], "complexity": 3},
    "BaseService.run": {"decorators": ["abstractmethod"]},
    "User.__init__": {"kind": "constructor", "is_public": True},
    "Repository": {"kind": "interface"},
    "ShopError": {"docstring": "Any failure."},
}

EXTERNALS = {
    "subprocess.run": "subprocess",
    "time.sleep": "time",
    "requests.get": "requests",
    "requests": "requests",
    "builtins.Exception": "builtins",
}

EDGES = {
    "CALLS": """main>register main>checkout main>create_order register>validate register>save_user
        register>User.__init__ checkout>create_order checkout>time.sleep create_order>validate create_order>save_user
        validate>User.validate save_user>subprocess.run save_user>load_cached load_cached>walk walk>walk
        call_health>requests.get test_register>register UserService.run>UserService.get_user
        UserService.get_user>load_cached app/api.py>main""",
    "INSTANTIATES": "register>User create_order>Order main>AdminService",
    "REFERENCES": "create_order>MAX_ITEMS validate>MAX_ITEMS save_user>User main>health",
    "IMPORTS": """app/api.py>app/services.py app/api.py>requests app/services.py>app/models.py
        app/services.py>app/storage/db.py app/storage/db.py>app/storage/cache.py app/storage/cache.py>app/storage/db.py
        app/storage/db.py>app/api.py tests/test_shop.py>app/api.py""",
    "INHERITS_FROM": "UserService>BaseService AdminService>UserService ShopError>builtins.Exception",
    "IMPLEMENTS": "SqlRepository>Repository",
    "OVERRIDES": """UserService.run>BaseService.run AdminService.run>UserService.run
        SqlRepository.load_all>Repository.load_all""",
    "HANDLES": "register>POST/users checkout>POST/orders health>GET/health",
    "REQUESTS": "call_health>GET/health",
    "READS_ENV": "save_user>DATABASE_URL app/storage/db.py>DATABASE_URL health>RELEASE",
    "DEPENDS_ON": "project>pypi:requests project>pypi:leftover",
    "CONTAINS": "project>app project>tests app>app/storage",
}


def shop_graph(project="shop"):
    graph = Graph(project, [], [])

    def add(id, label, name, **properties):
        present = {key: value for key, value in properties.items() if value is not None}
        graph.nodes.append(Node(id, label, {"project": project, "name": name, **present}))

    add("project", "Project", project, commit="0" * 40)
    for path in ("app", "app/storage", "tests"):
        add(path, "Folder", path.rpartition("/")[2], path=path)
    for path in MODULES:
        _add_module(graph, add, path)
    for name, package in EXTERNALS.items():
        add(name, "External", name.rpartition(".")[2], qualified_name=name, package=package)
    for name in ("requests", "leftover"):
        add(f"pypi:{name}", "Package", name, version=">=2", ecosystem="pypi")
    for line, (method, url) in enumerate(
        [("POST", "/users"), ("POST", "/orders"), ("GET", "/health"), ("GET", "/")], 1
    ):
        add(method + url, "Route", f"{method} {url}", method=method, url=url, path="app/api.py", start_line=line)
    for name in ("DATABASE_URL", "RELEASE"):
        add(name, "EnvVar", name)
    for label, pairs in EDGES.items():
        _add_edges(graph, label, [pair.split(">") for pair in pairs.split()])
    return graph


def _add_module(graph, add, path):
    folder, _, file = path.rpartition("/")
    module, names = path.removesuffix(".py").replace("/", "."), SYMBOLS[path].split()
    shared = {"path": path, "language": "python", "is_test": folder == "tests"}
    lines = 20 * len(names) + len(path)
    details = {"start_line": 1, "end_line": lines, "lines": lines, "docstring": MODULES[path], "is_generated": False}
    add(path, "Module", file.removesuffix(".py"), qualified_name=module, **shared, **details)
    graph.edges.append(Edge("CONTAINS", folder, path))
    for number, id in enumerate(names):
        owner, _, name = id.rpartition(".")
        start, length = 20 * number + 2, len(id) % 13 + 4
        place = {"qualified_name": f"{module}.{id}", "start_line": start, "end_line": start + length - 1}
        label, details = _details(name, owner, length)
        add(id, label, name, **shared, **place, **{"is_public": name[0] != "_", **details, **DETAILS.get(id, {})})
        graph.edges.append(Edge("DEFINES", owner or path, id))


def _details(name, owner, lines):
    if name.isupper():
        return "Variable", {"kind": "constant"}
    if name[0].isupper():
        return "Class", {"kind": "class", "decorators": [], "lines": lines}
    return "Function", {
        "kind": "method" if owner else "function",
        "decorators": [],
        "lines": lines,
        "signature": f"def {name}(...)",
        "parameters": ["self", "value"] if owner else [],
        "is_async": False,
        "complexity": len(name) % 3 + 1,
    }


def _add_edges(graph, label, pairs):
    starts = {node.id: node.properties.get("start_line") for node in graph.nodes}
    for number, (source, target) in enumerate(pairs):
        properties = {}
        if label in ("CALLS", "INSTANTIATES", "REFERENCES", "IMPORTS"):
            properties["lines"] = [starts[source] + offset for offset in range(1, number % 2 + 2)]
        if label in ("CALLS", "INSTANTIATES"):
            properties["resolution"] = "inferred" if "." in target else "exact"
        graph.edges.append(Edge(label, source, target, properties))
