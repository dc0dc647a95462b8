"""What is known of Go's built-ins, its standard library and the routers that projects build on."""

from __future__ import annotations

import re

from codewitness.resolve.library import Library

TYPES = frozenset({
    "any", "bool", "byte", "comparable", "complex64", "complex128", "error", "float32", "float64", "int", "int8",
    "int16", "int32", "int64", "rune", "string", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
})  # fmt: skip
FUNCTIONS = frozenset({
    "append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "max", "min", "panic", "print",
    "println", "real", "recover",
})  # fmt: skip
ALIASES = {
    "byte": "uint8",
    "rune": "int32",
    "os.FileInfo": "io/fs.FileInfo",
    "os.FileMode": "io/fs.FileMode",
    "os.DirEntry": "io/fs.DirEntry",
    "golang.org/x/net/context.Context": "context.Context",
}
GENERIC_PACKAGES = frozenset({"cmp", "iter", "maps", "slices", "sync", "unique", "weak"})

# `tuple<>` is the result of a function that returns nothing.
_SIGNATURES = {
    "Error": "() -> string",
    "String": "() -> string",
    "Read": "([]<uint8>) -> tuple<int, error>",
    "Write": "([]<uint8>) -> tuple<int, error>",
    "Close": "() -> error",
    "Seek": "(int64, int) -> tuple<int64, error>",
    "ReadAt": "([]<uint8>, int64) -> tuple<int, error>",
    "WriteAt": "([]<uint8>, int64) -> tuple<int, error>",
    "ReadFrom": "(io.Reader) -> tuple<int64, error>",
    "WriteTo": "(io.Writer) -> tuple<int64, error>",
    "WriteString": "(string) -> tuple<int, error>",
    "ReadByte": "() -> tuple<uint8, error>",
    "WriteByte": "(uint8) -> error",
    "ReadRune": "() -> tuple<int32, int, error>",
    "Len": "() -> int",
    "Less": "(int, int) -> bool",
    "Swap": "(int, int) -> tuple<>",
    "Push": "(any) -> tuple<>",
    "Pop": "() -> any",
    "Lock": "() -> tuple<>",
    "Unlock": "() -> tuple<>",
    "RLock": "() -> tuple<>",
    "RUnlock": "() -> tuple<>",
    "Set": "(string) -> error",
    "Scan": "(any) -> error",
    "Sync": "() -> error",
    "MarshalJSON": "() -> tuple<[]<uint8>, error>",
    "UnmarshalJSON": "([]<uint8>) -> error",
    "MarshalText": "() -> tuple<[]<uint8>, error>",
    "UnmarshalText": "([]<uint8>) -> error",
    "MarshalBinary": "() -> tuple<[]<uint8>, error>",
    "UnmarshalBinary": "([]<uint8>) -> error",
    "Deadline": "() -> tuple<time.Time, bool>",
    "Done": "() -> chan<struct{}>",
    "Err": "() -> error",
    "Value": "(any) -> any",
    "ServeHTTP": "(net/http.ResponseWriter, net/http.Request) -> tuple<>",
    "RoundTrip": "(net/http.Request) -> tuple<net/http.Response, error>",
    "Header": "() -> net/http.Header",
    "WriteHeader": "(int) -> tuple<>",
    "Flush": "() -> tuple<>",
    "Hijack": "() -> tuple<net.Conn, bufio.ReadWriter, error>",
    "CloseNotify": "() -> chan<bool>",
    "Accept": "() -> tuple<net.Conn, error>",
    "Network": "() -> string",
    "Addr": "() -> net.Addr",
    "LocalAddr": "() -> net.Addr",
    "RemoteAddr": "() -> net.Addr",
    "SetDeadline": "(time.Time) -> error",
    "SetReadDeadline": "(time.Time) -> error",
    "SetWriteDeadline": "(time.Time) -> error",
    "Name": "() -> string",
    "Size": "() -> int64",
    "Mode": "() -> io/fs.FileMode",
    "ModTime": "() -> time.Time",
    "IsDir": "() -> bool",
    "Sys": "() -> any",
    "Stat": "() -> tuple<io/fs.FileInfo, error>",
    "Open": "(string) -> tuple<io/fs.File, error>",
}
INTERFACES = {
    "error": "Error",
    "fmt.Stringer": "String",
    "io.Reader": "Read",
    "io.Writer": "Write",
    "io.Closer": "Close",
    "io.Seeker": "Seek",
    "io.ReaderAt": "ReadAt",
    "io.WriterAt": "WriteAt",
    "io.ReaderFrom": "ReadFrom",
    "io.WriterTo": "WriteTo",
    "io.StringWriter": "WriteString",
    "io.ByteReader": "ReadByte",
    "io.ByteWriter": "WriteByte",
    "io.RuneReader": "ReadRune",
    "io.ReadCloser": "Read Close",
    "io.WriteCloser": "Write Close",
    "io.ReadWriter": "Read Write",
    "io.ReadSeeker": "Read Seek",
    "io.WriteSeeker": "Write Seek",
    "io.ReadWriteCloser": "Read Write Close",
    "io.ReadSeekCloser": "Read Seek Close",
    "io.ReadWriteSeeker": "Read Write Seek",
    "io/fs.FS": "Open",
    "io/fs.File": "Stat Read Close",
    "io/fs.FileInfo": "Name Size Mode ModTime IsDir Sys",
    "sort.Interface": "Len Less Swap",
    "container/heap.Interface": "Len Less Swap Push Pop",
    "sync.Locker": "Lock Unlock",
    "flag.Value": "String Set",
    "database/sql.Scanner": "Scan",
    "encoding/json.Marshaler": "MarshalJSON",
    "encoding/json.Unmarshaler": "UnmarshalJSON",
    "encoding.TextMarshaler": "MarshalText",
    "encoding.TextUnmarshaler": "UnmarshalText",
    "encoding.BinaryMarshaler": "MarshalBinary",
    "encoding.BinaryUnmarshaler": "UnmarshalBinary",
    "context.Context": "Deadline Done Err Value",
    "net.Addr": "Network String",
    "net.Conn": "Read Write Close LocalAddr RemoteAddr SetDeadline SetReadDeadline SetWriteDeadline",
    "net.Listener": "Accept Close Addr",
    "net/http.Handler": "ServeHTTP",
    "net/http.RoundTripper": "RoundTrip",
    "net/http.ResponseWriter": "Header Write WriteHeader",
    "net/http.Flusher": "Flush",
    "net/http.Hijacker": "Hijack",
    "net/http.CloseNotifier": "CloseNotify",
}
_METHODS = INTERFACES | {
    "sync.Mutex": "Lock Unlock",
    "sync.RWMutex": "Lock Unlock RLock RUnlock",
    "bytes.Buffer": "Read Write WriteString ReadByte WriteByte ReadRune ReadFrom WriteTo Len String",
    "bytes.Reader": "Read ReadAt ReadByte ReadRune Seek WriteTo Len Size",
    "strings.Builder": "Write WriteString WriteByte Len String",
    "os.File": "Read Write Close Seek ReadAt WriteAt WriteString ReadFrom WriteTo Name Stat Sync",
}


def method_names(outside_type: str) -> list[str]:
    """The methods through which an outside type, or a type that embeds it, satisfies interfaces."""
    return _METHODS.get(outside_type, "").split()


_DECLARATIONS = """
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
context.Background context.TODO context.WithValue: () -> context.Context
context.WithCancel context.WithTimeout context.WithDeadline: () -> tuple<context.Context, context.CancelFunc>
time.Now: () -> time.Time
time.Duration: Type<time.Duration>
unsafe.Pointer: Type<unsafe.Pointer>
bytes.NewBuffer bytes.NewBufferString: () -> bytes.Buffer
bufio.NewScanner: () -> bufio.Scanner
bufio.NewReader: () -> bufio.Reader
bufio.NewWriter: () -> bufio.Writer
os.Open os.Create os.OpenFile os.CreateTemp: () -> tuple<os.File, error>
os/exec.Command os/exec.CommandContext: () -> os/exec.Cmd
regexp.MustCompile: () -> regexp.Regexp
reflect.ValueOf: () -> reflect.Value
reflect.TypeOf: () -> reflect.Type
encoding/json.NewDecoder: () -> encoding/json.Decoder
encoding/json.NewEncoder: () -> encoding/json.Encoder
database/sql.Open: () -> tuple<database/sql.DB, error>
net/url.Parse: () -> tuple<net/url.URL, error>
net/http.NewServeMux: () -> net/http.ServeMux
net/http.DefaultClient: net/http.Client
net/http.DefaultServeMux: net/http.ServeMux
net/http.NewRequest net/http.NewRequestWithContext: () -> tuple<net/http.Request, error>
net/http.Get net/http.Post: () -> tuple<net/http.Response, error>
GIN.New GIN.Default: () -> GIN.Engine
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
net/http.Request:
    URL: net/url.URL
    Header: net/http.Header
    Body: io.ReadCloser
    Context: () -> context.Context
net/http.Response:
    Header: net/http.Header
    Body: io.ReadCloser
net/http.Client:
    Do Get Post: () -> tuple<net/http.Response, error>
GIN.Engine, GIN.RouterGroup, GIN.IRouter:
    Group: () -> GIN.RouterGroup
    Use: () -> Self
GIN.Context:
    Request: net/http.Request
"""
_METHOD_DECLARATIONS = "".join(
    f"{name}:\n" + "".join(f"    {method}: {_SIGNATURES[method]}\n" for method in method_names(name))
    for name in _METHODS
)
LIBRARY = Library(re.sub(r"\bGIN\b", "github.com/gin-gonic/gin", _DECLARATIONS) + _METHOD_DECLARATIONS)
