"""A tree as text, on one line, in Neo4j's dialect."""

from __future__ import annotations

import re
from collections.abc import Iterable

from codewitness.cypher import tree as t
from codewitness.cypher.expressions import ATOM, COMPARISON, NOT, PRECEDENCE, PREDICATE, RESERVED, SIGN

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\b": "\\b", "\f": "\\f"})
_QUOTED_VARIABLES = RESERVED | {"NAN", "INF", "INFINITY"}


def show(tree: t.Tree) -> str:
    match tree:
        case t.Expression():
            return _expression(tree)
        case t.Clause():
            return _clause(tree)
        case t.Query(branches, union_all):
            return (" UNION ALL " if union_all else " UNION ").join(map(show, branches))
        case t.Branch(clauses):
            return " ".join(map(show, clauses))
        case t.Item(value, alias):
            return show(value) + (f" AS {_variable(alias)}" if alias else "")
        case t.SortKey(value, descending):
            return f"{show(value)} DESC" if descending else show(value)
        case t.Entry(key, value):
            return f"{_name(key)}: {show(value)}" if value else f".{_name(key)}"
        case t.When(condition, result):
            return f"WHEN {show(condition)} THEN {show(result)}"
        case t.Label() | t.LabelOperation():
            return _labels(tree)
    return _pattern(tree)


def _name(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else "`" + name.replace("`", "``") + "`"


def _variable(name: str) -> str:
    return f"`{name}`" if name.isascii() and name.upper() in _QUOTED_VARIABLES else _name(name)


def _dotted(name: str) -> str:
    return ".".join(map(_name, name.split(".")))


def _list(trees: Iterable[t.Tree]) -> str:
    return ", ".join(map(show, trees))


def _after(keyword: str, tree: t.Tree | None) -> str:
    return f" {keyword} {show(tree)}" if tree else ""


def _clause(clause: t.Clause) -> str:
    match clause:
        case t.Match(paths, where, optional):
            return f"{'OPTIONAL MATCH' if optional else 'MATCH'} {_list(paths)}{_after('WHERE', where)}"
        case t.Unwind(source, variable):
            return f"UNWIND {show(source)} AS {_variable(variable)}"
        case t.Projection(keyword, items, star, distinct, order, skip, limit, where):
            columns = ["*", *map(show, items)] if star else map(show, items)
            head = f"{keyword} {'DISTINCT ' if distinct else ''}{', '.join(columns)}"
            sort = f" ORDER BY {_list(order)}" if order else ""
            return head + sort + _after("SKIP", skip) + _after("LIMIT", limit) + _after("WHERE", where)
        case t.CallSubquery(query, imports, imports_all, optional):
            head = "OPTIONAL CALL" if optional else "CALL"
            if imports is not None:
                head += " (*)" if imports_all else f" ({_list(imports)})"
            return f"{head} {{ {show(query)} }}"
        case t.CallProcedure(name, arguments, yields, where):
            bound = f" YIELD {', '.join(map(_yielded, yields))}" if yields else ""
            return f"CALL {_dotted(name)}({_list(arguments)}){bound}{_after('WHERE', where)}"
    raise TypeError(clause)


def _yielded(field: t.Entry) -> str:
    is_renamed = field.value != t.Variable(field.key)
    return _name(field.key) + (_after("AS", field.value) if is_renamed else "")


def _pattern(pattern: t.Tree) -> str:
    match pattern:
        case t.Path(parts, variable, function, selector):
            text = "".join(f" {show(part)} " if isinstance(part, t.Group) else show(part) for part in parts).strip()
            if function:
                text = f"{function}({text})"
            elif selector:
                text = f"{selector} {text}"
            return f"{_variable(variable)} = {text}" if variable else text
        case t.Group(path, where, repeat):
            return f"({show(path)}{_after('WHERE', where)}){_quantifier(repeat)}"
        case t.NodePattern():
            return f"({_filler(pattern)})"
        case t.EdgePattern(direction=direction, repeat=repeat, quantified=quantified):
            filler = _filler(pattern, _hops(repeat) if repeat and not quantified else "")
            shaft = f"-[{filler}]-" if filler else "--"
            arrow = {"left": f"<{shaft}", "right": f"{shaft}>"}.get(direction, shaft)
            return arrow + (_quantifier(repeat) if repeat and quantified else "")
    raise TypeError(pattern)


def _filler(pattern: t.NodePattern | t.EdgePattern, hops: str = "") -> str:
    text = (_variable(pattern.variable) if pattern.variable else "") + (
        f":{show(pattern.labels)}" if pattern.labels else ""
    )
    properties = f" {{{_list(pattern.properties)}}}" if pattern.properties else ""
    return (text + hops + properties + _after("WHERE", pattern.where)).lstrip()


def _hops(repeat: t.Repeat) -> str:
    return f"*{repeat.low}" if repeat.low == repeat.high else f"*{repeat.low}..{_bound(repeat)}"


def _quantifier(repeat: t.Repeat) -> str:
    return f"{{{repeat.low},{_bound(repeat)}}}"


def _bound(repeat: t.Repeat) -> str:
    return "" if repeat.high is None else str(repeat.high)


def _labels(labels: t.Labels) -> str:
    if isinstance(labels, t.Label):
        return "%" if labels.name is None else _name(labels.name)
    parts = [
        f"({show(part)})" if isinstance(part, t.LabelOperation) and part.operator != "!" else show(part)
        for part in labels.operands
    ]
    return "!" + parts[0] if labels.operator == "!" else labels.operator.join(parts)


def _precedence(expression: t.Expression) -> int:
    match expression:
        case t.Operation(operators):
            return PRECEDENCE[operators[0]]
        case t.Prefix(operator):
            return NOT if operator == "NOT" else SIGN
        case t.Postfix():
            return PREDICATE
        case t.HasLabels() | t.PatternTest():
            return COMPARISON
    return ATOM


def _operand(expression: t.Expression, above: int) -> str:
    return show(expression) if _precedence(expression) > above else f"({show(expression)})"


def _subject(expression: t.Expression) -> str:
    return f"({show(expression)})" if isinstance(expression, t.Constant | t.Case) else _operand(expression, SIGN)


def _constant(value: object) -> str:
    if isinstance(value, str):
        return f"'{value.translate(_ESCAPES)}'"
    return "null" if value is None else repr(value).lower().replace("e+", "e")


def _filter(where: t.Expression | None) -> str:
    """The WHERE of a comprehension, bracketed where a label could run into the `|` after it."""
    return f" WHERE ({show(where)})" if where and t.find(where, t.HasLabels, t.Postfix) else _after("WHERE", where)


def _element(item: t.Expression) -> str:
    """`[x IN xs]` would be read as a comprehension."""
    first = item
    while isinstance(first, t.Operation | t.Postfix):
        if isinstance(first, t.Operation) and first.operators[0] == "IN" and isinstance(first.operands[0], t.Variable):
            return f"({show(item)})"
        first = first.operands[0] if isinstance(first, t.Operation) else first.operand
    return show(item)


def _expression(expression: t.Expression) -> str:
    match expression:
        case t.Constant(value):
            return _constant(value)
        case t.Parameter(name):
            return "$" + (name if name.isascii() and name.isdigit() else _name(name))
        case t.Variable(name):
            return _variable(name)
        case t.Property(subject, key):
            return f"{_subject(subject)}.{_name(key)}"
        case t.Subscript(subject, index):
            return f"{_subject(subject)}[{show(index)}]"
        case t.Slice(subject, start, end):
            return f"{_subject(subject)}[{show(start) if start else ''}..{show(end) if end else ''}]"
        case t.ListOf(items):
            return f"[{', '.join(map(_element, items))}]"
        case t.MapOf(entries):
            return f"{{{_list(entries)}}}"
        case t.MapProjection(subject, entries, everything):
            name = f"`{subject.name}`" if subject.name.upper() in ("COUNT", "EXISTS", "COLLECT") else show(subject)
            fields = [".*", *map(show, entries)] if everything else map(show, entries)
            return f"{name} {{{', '.join(fields)}}}"
    return _computed(expression)


def _computed(expression: t.Expression) -> str:
    """Operators, calls and CASE."""
    match expression:
        case t.Prefix(operator, operand):
            return f"NOT {_operand(operand, NOT)}" if operator == "NOT" else operator + _operand(operand, SIGN)
        case t.Postfix(operator, operand):
            return f"{_operand(operand, PREDICATE)} {operator}"
        case t.Operation(operators, operands):
            first, *rest = (_operand(operand, _precedence(expression)) for operand in operands)
            return first + "".join(f" {operator} {text}" for operator, text in zip(operators, rest, strict=True))
        case t.HasLabels(subject, labels):
            return f"{_subject(subject)}:{show(labels)}"
        case t.Call(name, arguments, distinct):
            return f"{_dotted(name)}({'DISTINCT ' if distinct else ''}{_list(arguments)})"
        case t.CountRows():
            return "count(*)"
        case t.Case(subject, branches, otherwise):
            head = "CASE" + (f" {show(subject)}" if subject else "")
            return f"{head} {' '.join(map(show, branches))}{_after('ELSE', otherwise)} END"
    return _scoped(expression)


def _scoped(expression: t.Expression) -> str:
    """The expressions that bind variables or match patterns."""
    match expression:
        case t.Comprehension(variable, source, where, value, quantifier):
            head = f"{_variable(variable)} IN {_operand(source, COMPARISON)}"
            if quantifier:
                return f"{quantifier}({head}{_after('WHERE', where)})"
            return f"[{head}{_filter(where)}{_after('|', value)}]"
        case t.Reduce(accumulator, initial, variable, source, step):
            start = f"{_variable(accumulator)} = {show(initial)}"
            return f"reduce({start}, {_variable(variable)} IN {_operand(source, COMPARISON)} | {show(step)})"
        case t.PatternTest(path):
            return show(path)
        case t.PatternComprehension(path, where, value):
            return f"[{show(path)}{_filter(where)} | {show(value)}]"
        case t.Subquery(kind, query):
            return f"{kind} {{ {show(query)} }}"
    raise TypeError(expression)
