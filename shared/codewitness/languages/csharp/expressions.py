"""C# types and expressions as facts."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from codewitness.graph.facts import NAMING_OPS, Op, Parameter, Role, ScopeKind
from codewitness.languages.builder import FactsBuilder
from codewitness.languages.csharp.dotnet import BOOLEAN, KEYWORDS
from codewitness.resolve.catalog import ARRAY

ATTRIBUTE_ROLE: Final = 10
"""The role of an attribute's name, whose class may end in `Attribute`."""
GENERIC_ROLE: Final = 20
"""With the number of type arguments added, the role of a generic type's name. `Task` and `Task<T>` are two types."""
_MAX_ITEMS = 64
_SUFFIXES = {"u": "uint", "l": "long", "ul": "ulong", "lu": "ulong", "f": "float", "m": "decimal", "d": "double"}
_ESCAPES = {r"\"": '"', '""': '"', r"\\": "\\", r"\n": "\n", r"\r": "\r", r"\t": "\t", "{{": "{", "}}": "}"}
_STATEMENTS = frozenset(
    {
        "invocation_expression", "object_creation_expression", "assignment_expression", "await_expression",
        "postfix_unary_expression", "prefix_unary_expression", "conditional_access_expression", "throw_expression",
    }
)  # fmt: skip
"""The expressions that a lambda may consist of whether it gives a value or not."""


def parts_of(node: Node | None) -> list[Node]:
    """The named children that are no comments."""
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def children_of_type(node: Node | None, kind: str) -> list[Node]:
    return [child for child in node.named_children if child.type == kind] if node else []


def child_of_type(node: Node | None, kind: str) -> Node | None:
    return next(iter(children_of_type(node, kind)), None)


class CSharpExpressions(FactsBuilder):
    """The special forms are:

    - `=`, with a target and its value. An initialiser `new T { A = x }` assigns to the attribute `A` of the NEW.
    - `as`, with an expression of the type that is asked of a value, and that value.
    - `new`, the callee of `new()`, and `asked`, which is `default` or `out var x`: each has the type asked of it.
    - `(A,B)`, a tuple with the names of its elements; `common`, one of its parts.
    - `using`, with the type that an alias or a `using static` names.
    - `base`, `global`, and the callees `this()` and `base()`.

    A collection expression is a COLLECTION with no type.
    """

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._implied: list[int] = [0]
        """The receivers of what follows `?.`, and of `[key] = value` in an initialiser."""

    def identifier(self, node: Node | None) -> str:
        return self.text(node).removeprefix("@")

    def special(self, form: str, node: Node, *parts: int) -> int:
        return self.add(Op.SPECIAL, node, form, parts)

    def applied(self, node: Node, generic: str, *arguments: int) -> int:
        return self.add(Op.APPLY, node, "", (self.constant(Op.BUILTIN, generic), *arguments))

    def some(self, node: Node, declared: int) -> int:
        return self.add(Op.CAST, node, "", (declared,))

    def last_part(self, node: Node) -> int:
        return (self.visit_children(node) or [0])[-1]

    on_parenthesized_expression = on_checked_expression = on_ref_expression = on_postfix_unary_expression = last_part
    on_expression_element = on_collection_element = on_arrow_expression_clause = last_part

    def named(self, node: Node | None, role: int, receiver: int | None = None) -> int:
        """A name, plain or generic, alone or after a receiver."""
        if node is None:
            return 0
        listed = child_of_type(node, "type_argument_list") if node.type == "generic_name" else None
        arguments = [self.type_named(each) for each in parts_of(listed)]
        if listed is not None:
            node = node.named_children[0]
            arguments = arguments or [0] * (self.text(listed).count(",") + 1)
            role = role if role == Role.CALLEE else GENERIC_ROLE + len(arguments)
        if receiver is None:
            found = self.add(Op.NAME, node, self.identifier(node), (), role)
        else:
            found = self.add(Op.ATTRIBUTE, node, self.identifier(node), (receiver,), role)
        return self.add(Op.APPLY, node, "", (found, *arguments)) if arguments else found

    def type_named(self, node: Node | None, role: int = Role.TYPE) -> int:
        if node is None or node.type == "implicit_type":
            return 0
        field = node.child_by_field_name
        match node.type:
            case "identifier" | "generic_name":
                return self.named(node, role)
            case "qualified_name":
                return self.named(field("name"), role, self.type_named(field("qualifier")))
            case "nullable_type" | "pointer_type" | "ref_type" | "scoped_type":
                return self.type_named(field("type"))
            case "array_type":
                self.visit(field("rank"))
                return self.applied(node, ARRAY, self.type_named(field("type")))
            case "tuple_type":
                elements = parts_of(node)
                names = ",".join(self.identifier(each.child_by_field_name("name")) for each in elements)
                return self.applied(node, f"({names})", *[self.type_field(each) for each in elements])
        return self.visit(node)

    def type_field(self, node: Node) -> int:
        return self.type_named(node.child_by_field_name("type"))

    def on_predefined_type(self, node: Node) -> int:
        return self.constant(Op.BUILTIN, KEYWORDS.get(self.text(node), ""))

    def on_alias_qualified_name(self, node: Node) -> int:
        return self.named(node.child_by_field_name("name"), Role.TYPE, self.special("global", node))

    def on_identifier(self, node: Node) -> int:
        return self.named(node, Role.VALUE)

    on_generic_name = on_identifier

    def on_qualified_name(self, node: Node) -> int:
        """After `is`, the grammar cannot tell a constant from a type."""
        return self.type_named(node, Role.VALUE)

    def on_this(self, node: Node) -> int:
        return self.add(Op.SELF, node)

    def on_base(self, node: Node) -> int:
        return self.special("base", node)

    def on_member_access_expression(self, node: Node, role: int = Role.VALUE) -> int:
        is_implied = node.type == "member_binding_expression"
        receiver = self._implied[-1] if is_implied else self.visit_field(node, "expression")
        return self.named(node.child_by_field_name("name"), role, receiver)

    on_member_binding_expression = on_member_access_expression

    def on_conditional_access_expression(self, node: Node) -> int:
        self._implied.append(self.visit_field(node, "condition"))
        found = self.visit(parts_of(node)[-1])
        self._implied.pop()
        return found

    def on_element_access_expression(self, node: Node) -> int:
        container = self.visit_field(node, "expression")
        return self.add(
            Op.SUBSCRIPT, node, "", (container, *self.visit_children(node.child_by_field_name("subscript")))
        )

    def on_element_binding_expression(self, node: Node) -> int:
        return self.add(Op.SUBSCRIPT, node, "", (self._implied[-1], *self.visit_children(node)))

    def on_invocation_expression(self, node: Node) -> int:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        kind = function.type if function else ""
        if kind == "identifier" and self.text(function) == "nameof":
            self.visit(listed)
            return self.constant(Op.STRING, self.text(listed).strip("() ").rpartition(".")[2])
        if kind in ("identifier", "generic_name"):
            callee = self.named(function, Role.CALLEE)
        elif function is not None and kind in ("member_access_expression", "member_binding_expression"):
            callee = self.on_member_access_expression(function, Role.CALLEE)
        else:
            callee = self.visit(function)
        return self.call(node, callee, self.visit_children(listed))

    def on_argument(self, node: Node) -> int:
        parts, name = parts_of(node), node.child_by_field_name("name")
        value = self.visit(parts[-1]) if parts else 0
        return value if name is None else self.add(Op.KEYWORD, node, self.identifier(name), (value,))

    on_attribute_argument = on_argument

    def on_attribute(self, node: Node) -> int:
        """With arguments, a CALL whose callee keeps the role of an attribute."""
        name = self.type_named(node.child_by_field_name("name"), ATTRIBUTE_ROLE)
        listed = child_of_type(node, "attribute_argument_list")
        return name if listed is None else self.call(node, name, self.visit_children(listed))

    def attributes(self, node: Node) -> tuple[int, ...]:
        lists = children_of_type(node, "attribute_list")
        return tuple([self.visit(each) for listed in lists for each in children_of_type(listed, "attribute")])

    def on_object_creation_expression(self, node: Node) -> int:
        arguments = self.visit_children(child_of_type(node, "argument_list"))
        made = self.type_field(node) if node.type == "object_creation_expression" else self.special("new", node)
        created = self.call(node, made, arguments, Op.NEW)
        self._initialise(created, child_of_type(node, "initializer_expression"))
        return created

    on_implicit_object_creation_expression = on_object_creation_expression

    def _initialise(self, made: int, initialiser: Node | None) -> None:
        """Assigns each member, and calls `Add` with each element, as the compiler does."""
        for entry in parts_of(initialiser):
            left, right = entry.child_by_field_name("left"), entry.child_by_field_name("right")
            if entry.type != "assignment_expression" or left is None or right is None:
                given = self.visit_children(entry) if entry.type == "initializer_expression" else [self.visit(entry)]
                self.call(entry, self.add(Op.ATTRIBUTE, entry, "Add", (made,)), given)
                continue
            self._implied.append(made)
            target = self.named(left, Role.VALUE, made) if left.type == "identifier" else self.visit(left)
            self._implied.pop()
            if right.type == "initializer_expression":
                self._initialise(target, right)
            else:
                self.assign(entry, target, self.visit(right))

    def assign(self, node: Node, target: int, value: int) -> None:
        if self.exprs[target].op in (Op.ATTRIBUTE, Op.SUBSCRIPT):
            self.facts.written.append(target)
        self.special("=", node, target, value)

    def ask(self, node: Node, declared: int, value: int) -> None:
        """Records the type that is asked of a value whose meaning may depend on it."""
        if declared and self.exprs[value].op in (Op.NEW, Op.DEFINITION, Op.SPECIAL, Op.COLLECTION, *NAMING_OPS):
            self.special("as", node, self.some(node, declared), value)

    def on_with_expression(self, node: Node) -> int:
        original = self.visit(parts_of(node)[0])
        for entry in children_of_type(node, "with_initializer"):
            name, *_, value = parts_of(entry)
            self.assign(entry, self.named(name, Role.VALUE, original), self.visit(value))
        return original

    def on_anonymous_object_creation_expression(self, node: Node) -> int:
        members, name = [], ""
        for child in parts_of(node):
            if child.next_sibling is not None and child.next_sibling.type == "=":
                name = self.identifier(child)
                continue
            value = self.visit(child)
            members.append((name or self.exprs[value].text, value))
            name = ""
        index = self.define("class", "", node)
        self.enter(ScopeKind.CLASS, index)
        for name, value in members:
            self.bind(name, value)
        self.leave()
        return self.some(node, self.add(Op.DEFINITION, node, "", (index,)))

    def on_tuple_expression(self, node: Node) -> int:
        given = self.visit_children(node)
        elements = [self.exprs[each] for each in given]
        names = ",".join(each.text if each.op in (Op.KEYWORD, *NAMING_OPS) else "" for each in elements)
        return self.special(f"({names})", node, *given)

    def on_initializer_expression(self, node: Node) -> int:
        return self.add(Op.COLLECTION, node, ARRAY, tuple(self.visit_children(node)))

    on_implicit_array_creation_expression = on_implicit_stackalloc_expression = last_part

    def on_array_creation_expression(self, node: Node) -> int:
        declared = self.type_field(node)
        return self.add(Op.CAST, node, "", (declared, self.visit(child_of_type(node, "initializer_expression"))))

    on_stackalloc_expression = on_array_creation_expression

    def on_collection_expression(self, node: Node) -> int:
        return self.add(Op.COLLECTION, node, "", tuple(self.visit_children(node)))

    def on_spread_element(self, node: Node) -> int:
        return self.add(Op.SPREAD, node, "", (self.last_part(node),))

    def on_cast_expression(self, node: Node) -> int:
        return self.add(Op.CAST, node, "", (self.type_field(node), self.visit_field(node, "value")))

    def on_as_expression(self, node: Node) -> int:
        value = self.visit_field(node, "left")
        return self.add(Op.CAST, node, "", (self.type_named(node.child_by_field_name("right")), value))

    def on_is_expression(self, node: Node) -> int:
        self.visit_field(node, "left")
        self.type_named(node.child_by_field_name("right"), Role.VALUE)
        return self.constant(Op.LITERAL, str(BOOLEAN.of))

    def on_typeof_expression(self, node: Node) -> int:
        return self.add(Op.CAST, node, "", (self.constant(Op.BUILTIN, "System.Type"), self.type_field(node)))

    def on_default_expression(self, node: Node) -> int:
        declared = self.type_field(node)
        return self.some(node, declared) if declared else self.special("asked", node)

    def on_await_expression(self, node: Node) -> int:
        return self.add(Op.AWAIT, node, "", (self.last_part(node),))

    def on_prefix_unary_expression(self, node: Node) -> int:
        operand = self.last_part(node)
        return self.constant(Op.LITERAL, str(BOOLEAN.of)) if node.children[0].type == "!" else operand

    def on_range_expression(self, node: Node) -> int:
        self.visit_children(node)
        return self.constant(Op.LITERAL, "System.Range")

    def on_binary_expression(self, node: Node) -> int:
        if self.text(node.child_by_field_name("operator")) != "??":
            return self.binary(node, str(BOOLEAN.of))
        self.count_branch()
        return self.special("common", node, self.visit_field(node, "left"), self.visit_field(node, "right"))

    def on_conditional_expression(self, node: Node) -> int:
        self.count_branch()
        return self.special("common", node, *self.visit_children(node)[1:])

    def on_boolean_literal(self, node: Node) -> int:
        return self.boolean(str(BOOLEAN.of), node)

    def on_character_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, KEYWORDS["char"])

    def on_null_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "null")

    def on_integer_literal(self, node: Node) -> int:
        text = self.text(node).lower()
        return self.constant(Op.LITERAL, KEYWORDS[_SUFFIXES.get(text[len(text.rstrip("ul")) :], "int")])

    def on_real_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, KEYWORDS[_SUFFIXES.get(self.text(node)[-1:].lower(), "double")])

    def on_string_literal(self, node: Node) -> int:
        """Every kind of string. One with interpolations is a TEMPLATE."""
        parts, text = [], ""
        for child in node.named_children:
            if child.type == "interpolation":
                parts += [self.constant(Op.STRING, text), self.visit(parts_of(child)[1])]
                text = ""
            elif child.type.endswith(("_content", "escape_sequence")):
                text += _ESCAPES.get(self.text(child), self.text(child))
        last = self.constant(Op.STRING, text.strip() if node.type == "raw_string_literal" else text)
        return self.add(Op.TEMPLATE, node, "", (*parts, last)[:_MAX_ITEMS]) if parts else last

    on_verbatim_string_literal = on_raw_string_literal = on_interpolated_string_expression = on_string_literal

    def on_lambda_expression(self, node: Node) -> int:
        """Its modifiers say whether it can give a `value`, whether it can be `void`, and whether it is `async`."""
        index = self.define("function", "", node, is_public=False)
        definition, listed = self.definitions[index], node.child_by_field_name("parameters")
        body = node.child_by_field_name("body") or child_of_type(node, "block")
        self.enter(ScopeKind.FUNCTION, index)
        definition.decorators = self.attributes(node)
        self.declare_parameters(index, listed)
        result = self.visit(body)
        modifiers = [self.text(each) for each in children_of_type(node, "modifier")]
        if body is not None and body.type != "block":
            definition.returns = (result,)
        if definition.returns or child_of_type(body, "throw_statement"):
            modifiers.append("value")
        if not definition.returns or (body is not None and body.type in _STATEMENTS):
            modifiers.append("void")
        if listed is None:
            modifiers.append("any_parameters")
        definition.modifiers = ("lambda", *modifiers)
        self.leave()
        return self.add(Op.DEFINITION, node, "", (index,))

    on_anonymous_method_expression = on_lambda_expression

    def declare_parameters(self, index: int, listed: Node | None) -> None:
        if listed is None:
            return
        if listed.type == "implicit_parameter":
            self.add_parameter(index, Parameter(self.identifier(listed)), listed)
        for node in children_of_type(listed, "parameter"):
            self.declare_parameter(index, node)
        # The grammar puts the type and the name of a `params` parameter directly into the list.
        if (name := listed.child_by_field_name("name")) is not None:
            self.definitions[index].modifiers += ("params",)
            self.add_parameter(index, Parameter(self.identifier(name), self.type_field(listed)), name)

    def declare_parameter(self, index: int, node: Node) -> None:
        self.attributes(node)
        is_optional = any(child.type == "=" for child in node.children)
        declared, default = self.type_field(node), self.visit(parts_of(node)[-1]) if is_optional else 0
        self.ask(node, declared, default)
        name = self.identifier(node.child_by_field_name("name"))
        # Each branch of an `#if` may declare it.
        if name == "_" or all(name != each.name for each in self.definitions[index].parameters):
            self.add_parameter(index, Parameter(name, declared, default, is_optional), node)
