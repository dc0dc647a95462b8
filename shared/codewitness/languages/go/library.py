"""What is known of Go's built-ins, its standard library and Gin.

`standard.txt` has a section for each standard package, in the notation of `resolve.library`.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib.resources import files

from codewitness.resolve.library import Library
from codewitness.resolve.values import Instance, Value

TYPES = frozenset({
    "any", "bool", "byte", "comparable", "complex64", "complex128", "error", "float32", "float64", "int", "int8",
    "int16", "int32", "int64", "rune", "string", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
})  # fmt: skip
FUNCTIONS = frozenset({
    "append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "max", "min", "panic", "print",
    "println", "real", "recover",
})  # fmt: skip
ALIASES = {"byte": "uint8", "rune": "int32", "golang.org/x/net/context.Context": "context.Context"}
GENERIC_PACKAGES = frozenset({"cmp", "iter", "maps", "slices", "sync", "unique", "weak"})
WELL_KNOWN_INTERFACES = (
    "error", "container/heap.Interface", "context.Context", "database/sql.Scanner", "database/sql/driver.Valuer",
    "encoding.BinaryMarshaler", "encoding.BinaryUnmarshaler", "encoding.TextMarshaler", "encoding.TextUnmarshaler",
    "encoding/json.Marshaler", "encoding/json.Unmarshaler", "encoding/xml.Marshaler", "encoding/xml.Unmarshaler",
    "flag.Value", "fmt.Formatter", "fmt.GoStringer", "fmt.Stringer", "hash.Hash", "io.Closer", "io.Reader",
    "io.ReaderAt", "io.ReaderFrom", "io.Seeker", "io.Writer", "io.WriterAt", "io.WriterTo", "io/fs.FS", "io/fs.File",
    "io/fs.FileInfo", "log/slog.Handler", "net.Addr", "net.Conn", "net.Listener", "net/http.Flusher",
    "net/http.Handler", "net/http.Hijacker", "net/http.ResponseWriter", "net/http.RoundTripper", "sort.Interface",
    "sync.Locker",
)  # fmt: skip
"""The outside interfaces that IMPLEMENTS edges go to."""

_UNLISTED = """
append min max cmp.Or slices.Clone slices.Clip slices.Grow slices.Insert slices.Delete slices.DeleteFunc: (T) -> T
slices.Compact slices.CompactFunc slices.Concat slices.Replace slices.Repeat maps.Clone: (T) -> T
slices.Max slices.Min slices.MaxFunc slices.MinFunc: ([]<T>) -> T
slices.Values: ([]<T>) -> iter.Seq<T>
slices.All slices.Backward: ([]<T>) -> iter.Seq2<int, T>
slices.Collect slices.Sorted slices.SortedFunc: (iter.Seq<T>) -> []<T>
maps.Keys: (map<K, V>) -> iter.Seq<K>
maps.Values: (map<K, V>) -> iter.Seq<V>
maps.All: (map<K, V>) -> iter.Seq2<K, V>
sync.OnceValue: (() -> T) -> () -> T
len cap copy: () -> int
errors.New errors.Join errors.Unwrap fmt.Errorf: () -> error
fmt.Sprint fmt.Sprintf fmt.Sprintln os.Getenv: () -> string
unsafe.Pointer: Type<unsafe.Pointer>
GIN.New GIN.Default: () -> GIN.Engine
error:
    Error: () -> string
    @interface: bool
[]<T>:
    @key: int
    @element: T
map<K, V>, iter.Seq2<K, V>:
    @key: K
    @element: V
chan<T>, iter.Seq<T>:
    @key @element: T
sync/atomic.Pointer<T>:
    Load Swap: () -> T
GIN.Engine, GIN.RouterGroup, GIN.IRouter:
    Group: () -> GIN.RouterGroup
    Use: () -> Self
GIN.Context:
    Request: net/http.Request
""".replace("GIN.", "github.com/gin-gonic/gin.")


class _GoLibrary(Library):
    """Reads a standard package only once something asks about it."""

    def declared(self, name: str) -> Value | None:
        return _declared(name)

    def member(self, receiver: Instance, name: str) -> Value | None:
        if not isinstance(receiver.of, str):
            return None
        return _member(receiver, name) if receiver.arguments else _plain_member(receiver, name)


LIBRARY = _GoLibrary(_UNLISTED)
_UNLISTED_LIBRARY = Library(_UNLISTED)


@lru_cache(maxsize=1 << 14)
def _declared(name: str) -> Value | None:
    return _UNLISTED_LIBRARY.declared(name) or _standard(_package_of(name)).declared(name)


def _member(receiver: Instance, name: str) -> Value | None:
    return _UNLISTED_LIBRARY.member(receiver, name) or _standard(_package_of(str(receiver.of))).member(receiver, name)


_plain_member = lru_cache(maxsize=1 << 14)(_member)
"""A type with arguments is not remembered, since they may hold on to a whole project."""


def is_interface(outside_type: str) -> bool:
    return LIBRARY.member(Instance(outside_type), "@interface") is not None


def method_names(outside_type: str) -> list[str] | None:
    """The methods of an outside type, or None if they are not known."""
    if outside_type in TYPES:
        return ["Error"] if outside_type == "error" else []
    section = _sections().get(_package_of(outside_type), "")
    if f"\n{outside_type}: Type<" not in section:
        return None
    members = re.search(rf"^{re.escape(outside_type)}:((?:\n .*)*)$", section, re.MULTILINE)
    return re.findall(r"^ (\w+): \(", members[1], re.MULTILINE) if members else []


def _package_of(name: str) -> str:
    """The standard package that a name starts with, or nothing. None of them has a dot in its path."""
    package = name.partition(".")[0]
    return package if package in _sections() else ""


@cache
def _sections() -> dict[str, str]:
    text = files(__package__).joinpath("standard.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^package (.*)", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@cache
def _standard(package: str) -> Library:
    return Library(_sections().get(package, ""))
