"""The types of .NET and of common packages, through which a project's own types flow.

A generic type is named as the runtime names it, with a backtick and the number of its type parameters.
"""

from __future__ import annotations

import re
from typing import Final

from codewitness.resolve import nominal
from codewitness.resolve.catalog import ARRAY, Catalog
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, Value

CATALOG: Final = Catalog(__package__, "dotnet.txt", "packages.txt")

INDEXER: Final = "this[]"
CONVERSION: Final = "op_Implicit"
"""The name that implicit conversions are found under."""
ENUMERABLE: Final = "System.Collections.Generic.IEnumerable`1"
OBJECT: Final = Instance("System.Object")
STRING: Final = Instance("System.String")
BOOLEAN: Final = Instance("System.Boolean")
VOID: Final = Instance("System.Void")
KEYWORDS: Final = {
    keyword: f"System.{name}"
    for keyword, name in re.findall(
        r"(\w+)=(\w+)",
        """bool=Boolean byte=Byte sbyte=SByte char=Char decimal=Decimal double=Double float=Single int=Int32
        uint=UInt32 nint=IntPtr nuint=UIntPtr long=Int64 ulong=UInt64 short=Int16 ushort=UInt16 object=Object
        string=String void=Void""",
    )
}
_INTERFACE = re.compile(r"I[A-Z][a-z]")
_ARITY = re.compile(r"`\d+")


def with_arity(name: str, count: int) -> str:
    return f"{name}`{count}" if count else name


def without_arity(name: str) -> str:
    return _ARITY.sub("", name)


def simple_name(name: str) -> str:
    """`DbSet`, whether the catalog, the source or neither gave an outside type its namespace."""
    return without_arity(name).rpartition(".")[2]


def is_tuple(value: Value | None) -> bool:
    """A tuple's type is named by its elements, as in `(Id,,Name)`."""
    return isinstance(value, Instance) and isinstance(value.of, str) and value.of.startswith("(")


def is_span(value: Value | None) -> bool:
    return isinstance(value, Instance) and value.of in ("System.Span`1", "System.ReadOnlySpan`1")


def instances(value: Value | None) -> list[Instance]:
    return nominal.instances(value, OBJECT)


def kind_of(of: Symbol | str) -> str:
    """`class`, `interface`, `struct`, `enum` or `delegate`. Of a type that is not listed, only the name tells."""
    if isinstance(of, Symbol):
        return "delegate" if of.has("delegate") else of.definition.kind
    listed = CATALOG.find(of)
    if listed is not None:
        return listed.kind
    return "interface" if _INTERFACE.match(simple_name(of)) else "class"


def is_opaque(instance: Instance) -> bool:
    """Whether nothing is known of a type's bases and members."""
    of = instance.of
    return isinstance(of, str) and not CATALOG.has_class(of) and of not in (ARRAY, "null") and not is_tuple(instance)
