"""Seeded random queries: valid ones over the schema, and damaged ones."""

import random
import re

COMMON = [
    ("Function", "CALLS", "Function"),
    ("Class", "DEFINES", "Function"),
    ("Module", "DEFINES", "Function"),
    ("Module", "DEFINES", "Class"),
    ("Module", "IMPORTS", "Module"),
    ("Class", "INHERITS_FROM", "Class"),
    ("Function", "CALLS", "External"),
    ("Function", "INSTANTIATES", "Class"),
]
NAMES = {
    "Function": ["save_user", "validate", "register", "run", "walk", "load_cached"],
    "Class": ["User", "UserService", "BaseService"],
    "Module": ["db", "api", "services"],
    "External": ["run", "sleep"],
}


class Writer:
    """Writes a query whose rows Cypher defines, so it has no LIMIT and takes nothing from a list by position."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *options):
        return self.random.choice(options)

    def new(self):
        self.count += 1
        return f"v{self.count}"

    def node(self, label, scope, named=0.7):
        variable = self.new() if self.chance(named) else ""
        if variable:
            scope[variable] = label
        name = f" {{name: '{self.pick(*NAMES[label])}'}}" if self.chance(0.15) else ""
        return f"({variable}{f':{label}' * self.chance(0.75)}{name})"

    def path(self, scope):
        nodes = [name for name, kind in scope.items() if kind in NAMES]
        if nodes:
            variable = self.pick(*nodes)
            label, start = scope[variable], f"({variable})"
        else:
            label = self.pick("Function", "Function", "Class", "Module")
            start = self.node(label, scope, named=1)
        parts = [start]
        for _ in range(self.pick(1, 1, 1, 2)):
            source, name, target = self.pick(*(link for link in COMMON if label in (link[0], link[2])))
            forward = source == label and (target != label or self.chance(0.5))
            hops = self.pick("*1..3", "*0..2", "*2") if source == target and self.chance(0.3) else ""
            variable = self.new() if self.chance(0.3) else ""
            if variable:
                scope[variable] = "edges" if hops else "edge"
            arrow = ("-", "-") if self.chance(0.1) else ("-", "->") if forward else ("<-", "-")
            label = target if forward else source
            parts += [(arrow[0], f"[{variable}:{name}{hops}]", arrow[1]), self.node(label, scope)]
        if self.chance(0.4):
            turned = {("-", "->"): ("<-", "-"), ("<-", "-"): ("-", "->"), ("-", "-"): ("-", "-")}
            parts = [part if isinstance(part, str) else part[1].join(turned[part[::2]]) for part in parts[::-1]]
        text = "".join(map("".join, parts))
        if self.chance(0.2):
            scope[variable := self.new()] = "path"
            return f"{variable} = {text}"
        return text

    def test(self, scope):
        nodes = [name for name, kind in scope.items() if kind in NAMES]
        if not nodes:
            return "true"
        node, options = self.pick(*nodes), self.random.randrange(8)
        if options < 2:
            return f"{'NOT ' * options}EXISTS {{ MATCH {self.path(dict(scope))} }}"
        return self.pick(
            f"{node}.name = '{self.pick(*NAMES[scope[node]])}'",
            f"{node}.name CONTAINS 'a'",
            f"({node}.name < 'm' OR NOT {node}:Function)",
            f"size({node}.name) % 2 = 0",
            f"NOT ()-->({node})",
            f"COUNT {{ ({node})--() }} > 2",
        )

    def value(self, scope):
        """An expression and its kind."""
        name = self.pick(*scope)
        kind = scope[name]
        if self.chance(0.25) or kind in ("value", "list"):
            return name, kind
        if kind == "edge":
            return self.pick(f"type({name})", f"startNode({name}).name"), "value"
        if kind == "edges":
            return self.pick(f"size({name})", f"endNode({name}[0]).id"), "value"
        if kind == "path":
            return self.pick(
                f"length({name})", f"head(nodes({name})).id", f"type(last(relationships({name})))"
            ), "value"
        return self.pick(
            (f"{name}.name", "value"),
            (f"{name}.qualified_name", "value"),
            (f"size({name}.name) > 6", "value"),
            (f"{name} {{.name, .id}}", "value"),
            (f"CASE WHEN {name}:Function THEN 1 ELSE 0 END", "value"),
            (f"[({name})<--(other) | other.id]", "list"),
            (f"COUNT {{ ({name})-->() }}", "value"),
        )

    def projection(self, keyword, scope, aliases=None):
        items, after = [], {}
        aliases = aliases or [self.new() for _ in range(self.pick(1, 2, 2, 3))]
        grouping, distinct = self.chance(0.35), self.chance(0.3)
        for alias in aliases:
            text, kind = self.value(scope)
            if kind == "list":
                text, kind = f"size({text})", "value"
            if grouping and alias == aliases[-1]:
                text, kind = self.pick(
                    ("count(*)", "value"),
                    (f"count(DISTINCT {text})", "value"),
                    (f"collect({text})", "list"),
                    (f"size(collect(DISTINCT {text})) + 1", "value"),
                )
            elif keyword == "RETURN" and not (grouping or distinct) and len(aliases[0]) > 1:
                text, kind = self.value(scope)
            items.append(f"{text} AS {alias}")
            after[alias] = kind
        order = f" ORDER BY {aliases[0]}{self.pick('', ' DESC')}" if self.chance(0.3) else ""
        return f"{keyword} {'DISTINCT ' * distinct}{', '.join(items)}{order}", after

    def branch(self, scope, aliases=None, depth=0):
        clauses = [f"MATCH {self.path(scope)}" + f" WHERE {self.test(scope)}" * self.chance(0.4)]
        for _ in range(self.pick(0, 1, 1, 2)):
            step, nodes = self.random.randrange(5), [name for name, kind in scope.items() if kind in NAMES]
            if step < 2 and nodes:
                where = self.chance(0.3)
                clauses.append(f"{'OPTIONAL ' * step}MATCH {self.path(scope)}" + f" WHERE {self.test(scope)}" * where)
            elif step == 2 and nodes and not depth:
                node = self.pick(*nodes)
                inner, returned = self.branch({node: scope[node]}, depth=1)
                clauses.append(self.pick(f"CALL ({node}) {{ {inner} }}", f"CALL {{ WITH {node} {inner} }}"))
                scope = scope | returned
            elif lists := [name for name, kind in scope.items() if kind == "list"]:
                clauses.append(f"UNWIND {lists[0]} AS {(item := self.new())}")
                scope = scope | {item: "value"}
            else:
                text, scope = self.projection("WITH", scope)
                clauses.append(text)
        text, scope = self.projection("RETURN", scope, aliases)
        return " ".join([*clauses, text]), scope


def valid_query(seed):
    writer = Writer(seed)
    if writer.chance(0.12):
        return writer.pick(" UNION ", " UNION ALL ").join(writer.branch({}, ["a", "b"], 1)[0] for _ in range(2))
    return writer.branch({})[0]


SCRAPS = [
    *"()[]{}|:,.*-<>=;'\"`\\$!&+\r\n",
    *("//", "/*", "*/", "..", "\\u0027", "null", "NOT", "IN", "IS", "AS", "WITH *", "UNION", "CALL", "DISTINCT"),
    *("DETACH DELETE v1", "SET v1.name = 'x'", "CREATE (:Function)", "REMOVE v1.name", "MERGE (:Class)"),
    *("1e400", "0", "-1", "9" * 30, "count(*)", "range(1, 3)", "LIMIT 2", "_scope", ":Method", "é", "{1,2}"),
]


def damaged_query(seed, text):
    chooser = random.Random(seed)
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(chooser.choice((1, 1, 2, 3))):
        place = chooser.randrange(len(tokens))
        scrap = f" {chooser.choice(SCRAPS)} "
        edits = ([], [scrap], [tokens[place], scrap], [chooser.choice(tokens)], [tokens[place]] * 2)
        tokens[place : place + 1] = chooser.choice(edits)
    return "".join(tokens)
