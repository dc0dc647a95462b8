"""The parts of Python's standard library that pass a project's types along, or give well-known ones."""

import builtins

from codewitness.resolve.library import Library

ALIASES = {
    "List": "list",
    "Dict": "dict",
    "Set": "set",
    "FrozenSet": "frozenset",
    "Tuple": "tuple",
    "Type": "type",
    "Text": "str",
    "Deque": "collections.deque",
    "DefaultDict": "collections.defaultdict",
    "OrderedDict": "collections.OrderedDict",
    "Counter": "collections.Counter",
    "Pattern": "re.Pattern",
    "Match": "re.Match",
}
"""Names in `typing` that stand for other types."""

LIBRARY = Library("""
    list sorted: (typing.Iterable<T>, (T) -> ?) -> list<T>
    set: (typing.Iterable<T>) -> set<T>
    frozenset: (typing.Iterable<T>) -> frozenset<T>
    tuple: (typing.Iterable<T>) -> tuple...<T>
    collections.deque: (typing.Iterable<T>) -> collections.deque<T>
    dict: (dict<K, V>) -> dict<K, V>
    collections.defaultdict: (() -> V) -> collections.defaultdict<?, V>
    iter reversed itertools.cycle itertools.islice itertools.chain: (typing.Iterable<T>) -> typing.Iterator<T>
    itertools.chain.from_iterable: (typing.Iterable<typing.Iterable<T>>) -> typing.Iterator<T>
    filter itertools.takewhile itertools.dropwhile: ((T) -> ?, typing.Iterable<T>) -> typing.Iterator<T>
    map: ((T) -> R, typing.Iterable<T>) -> typing.Iterator<R>
    next anext min max random.choice heapq.heappop: (typing.Iterable<T>, (T) -> ?) -> T
    enumerate: (typing.Iterable<T>) -> typing.Iterator<tuple<int, T>>
    zip itertools.zip_longest itertools.product: (typing.Iterable<A>, typing.Iterable<B>, typing.Iterable<C>) \
-> typing.Iterator<tuple<A, B, C>>
    copy.copy copy.deepcopy dataclasses.replace contextlib.closing contextlib.nullcontext: (T) -> T
    asyncio.run asyncio.wait_for asyncio.create_task: (T) -> T
    asyncio.gather: (A, B, C, D, E, F) -> tuple<A, B, C, D, E, F>
    weakref.ref: (T) -> () -> T
    str repr chr format input hex oct bin ascii json.dumps os.getcwd os.getenv re.sub re.escape: () -> str
    os.path.join os.path.dirname os.path.basename os.path.abspath os.path.normpath os.path.realpath: () -> str
    os.path.relpath os.path.expanduser os.fspath textwrap.dedent textwrap.indent: () -> str
    int len ord hash id: () -> int
    float: () -> float
    bool: () -> bool
    bytes: () -> bytes
    bytearray: () -> bytearray
    object: () -> object
    range: () -> range<int>
    open io.open: () -> typing.IO
    re.compile: () -> re.Pattern
    re.match re.search re.fullmatch: () -> re.Match
    re.split re.findall os.listdir: () -> list<str>
    logging.getLogger: () -> logging.Logger
    datetime.datetime datetime.datetime.now datetime.datetime.strptime: () -> datetime.datetime
    datetime.date datetime.date.today: () -> datetime.date
    datetime.timedelta: () -> datetime.timedelta
    list<T>, set<T>, frozenset<T>, tuple...<T>, range<T>, collections.deque<T>, weakref.WeakSet<T>:
        @element @index: T
        pop popleft: () -> T
        copy union difference intersection: () -> Self
        sort: ((T) -> ?) -> ?
    typing.Sequence<T>, typing.MutableSequence<T>, typing.AbstractSet<T>, typing.MutableSet<T>, typing.Collection<T>:
        @element @index: T
        pop: () -> T
    typing.Iterable<T>, typing.Iterator<T>, typing.Generator<T>, typing.Reversible<T>, typing.ValuesView<T>, \
typing.KeysView<T>, typing.AsyncIterable<T>, typing.AsyncIterator<T>, typing.AsyncGenerator<T>:
        @element: T
        __next__ send: () -> T
    dict<K, V>, collections.defaultdict<K, V>, collections.OrderedDict<K, V>, collections.ChainMap<K, V>, \
typing.Mapping<K, V>, typing.MutableMapping<K, V>, weakref.WeakKeyDictionary<K, V>, weakref.WeakValueDictionary<K, V>:
        @element: K
        @index: V
        get pop setdefault: () -> V
        keys: () -> typing.Iterable<K>
        values: () -> typing.Iterable<V>
        items: () -> typing.Iterable<tuple<K, V>>
        popitem: () -> tuple<K, V>
        copy: () -> Self
    typing.Awaitable<T>, asyncio.Future<T>, asyncio.Task<T>, concurrent.futures.Future<T>:
        @await: T
        result: () -> T
    typing.Coroutine<A, B, T>:
        @await: T
    typing.ContextManager<T>, typing.AsyncContextManager<T>, contextlib.AbstractContextManager<T>, \
contextlib.AbstractAsyncContextManager<T>:
        @enter: T
    contextvars.ContextVar<T>, queue.Queue<T>, queue.SimpleQueue<T>, asyncio.Queue<T>:
        get get_nowait: () -> T
    weakref.ref<T>, weakref.ReferenceType<T>:
        @call: () -> T
    contextlib.ExitStack:
        enter_context: (T) -> T
    str:
        @element @index: str
        strip lstrip rstrip lower upper title capitalize casefold replace format join: () -> str
        removeprefix removesuffix ljust rjust center zfill expandtabs translate: () -> str
        split rsplit splitlines partition rpartition: () -> list<str>
        encode: () -> bytes
    bytes:
        decode hex: () -> str
        strip lstrip rstrip lower upper replace join: () -> bytes
    re.Pattern:
        match search fullmatch: () -> re.Match
        finditer: () -> typing.Iterator<re.Match>
        sub: ((re.Match) -> ?) -> str
    re.Match:
        group: () -> str
    pathlib.Path:
        parent: pathlib.Path
        name stem suffix: str
        resolve absolute joinpath with_name with_suffix relative_to expanduser: () -> pathlib.Path
        glob rglob iterdir: () -> typing.Iterator<pathlib.Path>
        read_text as_posix: () -> str
""")

_HOOKS = {
    "unittest.TestCase": ("setUp", "tearDown", "setUpClass", "tearDownClass", "run"),
    "threading.Thread": ("start", "run", "join"),
}


def surely_has(base: str, name: str) -> bool:
    """An outside base may have any member. These it is known to have, so they hide those of later bases."""
    builtin = vars(builtins).get(base)
    return name == "__init__" or name in _HOOKS.get(base, ()) or (isinstance(builtin, type) and name in vars(builtin))
