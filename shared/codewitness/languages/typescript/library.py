"""The parts of JavaScript's standard library that pass a project's types along, and the names that need no import."""

from codewitness.resolve.library import Library

GLOBALS = frozenset(
    """
    AbortController AbortSignal AggregateError Array ArrayBuffer ArrayLike AsyncGenerator AsyncIterable
    AsyncIterableIterator AsyncIterator Atomics Awaited BigInt Blob Boolean Buffer CustomEvent DOMException DOMParser
    DataView Date Document Element Error Event EventSource EventTarget Exclude File FileReader Float32Array Float64Array
    FormData Function Generator HTMLElement HTMLInputElement Headers Image InstanceType Int16Array Int32Array Int8Array
    IntersectionObserver Intl Iterable IterableIterator Iterator JSON Map Math MessageChannel MutationObserver Node
    NonNullable Number Object Omit Partial Pick Promise PromiseLike Proxy RangeError ReadableStream Readonly
    ReadonlyArray ReadonlyMap ReadonlySet Record ReferenceError Reflect RegExp Request Required ResizeObserver Response
    ReturnType Set String Symbol SyntaxError TextDecoder TextEncoder TransformStream TypeError URIError URL
    URLSearchParams Uint16Array Uint32Array Uint8Array WeakMap WeakRef WeakSet WebSocket Worker WritableStream
    XMLHttpRequest Bun Deno alert atob btoa cancelAnimationFrame clearImmediate clearInterval clearTimeout confirm
    console crypto decodeURI decodeURIComponent document encodeURI encodeURIComponent eval fetch getComputedStyle global
    globalThis history isFinite isNaN localStorage location navigator parseFloat parseInt performance process
    queueMicrotask requestAnimationFrame require self sessionStorage setImmediate setInterval setTimeout
    structuredClone window after afterAll afterEach before beforeAll beforeEach describe expect it jest test vi
    $bindable $derived $effect $host $inspect $props $state defineEmits defineExpose defineModel defineOptions
    defineProps defineSlots withDefaults
    """.split()  # noqa: SIM905
)

LIBRARY = Library("""
    Array.from: (Iterable<T>) -> Array<T>
    Array.isArray: () -> Boolean<Array>
    Array Array.of: () -> Array<?>
    Set: (Iterable<T>) -> Set<T>
    Map: (Iterable<tuple<K, V>>) -> Map<K, V>
    Object.freeze Object.seal Object.create structuredClone Proxy: (T) -> T
    Object.keys Object.getOwnPropertyNames: () -> Array<String>
    Object.values: (Record<K, V>) -> Array<V>
    Object.entries: (Record<K, V>) -> Array<tuple<String, V>>
    Promise.resolve: (T) -> Promise<T>
    Promise.all: (Iterable<Promise<T>>) -> Promise<Array<T>>
    String JSON.stringify encodeURIComponent decodeURIComponent path.join path.resolve path.dirname: () -> String
    Number parseInt parseFloat Date.now: () -> Number
    fetch: () -> Promise<Response>
    expect: () -> Matchers
    react.memo react.forwardRef react.useCallback: (T) -> T
    @angular/core.inject: (Type<T>) -> T
    react.useMemo: (() -> T) -> T
    react.useState: (T) -> tuple<T, Function>
    react.useRef: (T) -> react.RefObject<T>
    react.createContext: (T) -> react.Context<T>
    react.useContext: (react.Context<T>) -> T
    lodash.debounce lodash.throttle lodash.memoize lodash.once lodash/debounce lodash/throttle: (T) -> T
    lodash-es.debounce lodash-es.throttle lodash-es.memoize lodash-es.once: (T) -> T
    zustand/middleware.persist zustand/middleware.devtools zustand/middleware.subscribeWithSelector: (T) -> T
    zustand/middleware/immer.immer zustand/react/shallow.useShallow zustand/shallow.useShallow: (T) -> T
    vue.defineComponent vue.extend vue.reactive vue.readonly vue.markRaw vue.toRefs pinia.storeToRefs: (T) -> T
    $state $state.raw $derived withDefaults: (T) -> T
    defineProps: () -> T
    $derived.by: (() -> T) -> T
    vue.ref vue.shallowRef: (T) -> vue.Ref<T>
    vue.computed: (() -> T) -> vue.Ref<T>
    vue.Ref<T>, vue.ComputedRef<T>:
        value: T
    zustand.Store<T>:
        use: ((T) -> R) -> R
    react.RefObject<T>, react.MutableRefObject<T>:
        current: T
    react.FC<P>, react.FunctionComponent<P>:
        @call: (P) -> ?
    react.Component<P, S>, react.PureComponent<P, S>:
        props: P
        state: S
    Array<T>, ReadonlyArray<T>, ArrayLike<T>:
        @element @index: T
        pop shift at: () -> T
        find findLast: ((T) -> ?) -> T
        slice splice concat reverse toReversed fill: () -> Array<T>
        filter: ((T, Number, Array<T>) -> ?) -> Array<T>
        sort toSorted: ((T, T) -> ?) -> Array<T>
        map: ((T, Number, Array<T>) -> R) -> Array<R>
        flatMap: ((T, Number) -> Iterable<R>) -> Array<R>
        forEach some every findIndex findLastIndex: ((T, Number, Array<T>) -> ?) -> ?
        reduce reduceRight: ((R, T) -> ?, R) -> R
        values: () -> Iterable<T>
        entries: () -> Iterable<tuple<Number, T>>
        join: () -> String
    Set<T>, ReadonlySet<T>, Iterable<T>, IterableIterator<T>, Generator<T>, AsyncIterable<T>, AsyncGenerator<T>, \
AsyncIterableIterator<T>:
        @element: T
        forEach: ((T) -> ?) -> ?
        values keys: () -> Iterable<T>
        add: () -> Self
    Map<K, V>, ReadonlyMap<K, V>, WeakMap<K, V>:
        @element: tuple<K, V>
        get: () -> V
        set: () -> Self
        forEach: ((V, K) -> ?) -> ?
        keys: () -> Iterable<K>
        values: () -> Iterable<V>
        entries: () -> Iterable<tuple<K, V>>
    Record<K, V>:
        @index: V
    WeakRef<T>:
        deref: () -> T
    Promise<T>, PromiseLike<T>:
        @await: T
        then: ((T) -> Promise<R> | R) -> Promise<R>
        catch finally: () -> Self
    Function<T>:
        bind: () -> T
    String:
        @element @index: String
        trim trimStart trimEnd toLowerCase toUpperCase slice substring substr replace replaceAll: () -> String
        padStart padEnd repeat charAt concat normalize toString: () -> String
        split match: () -> Array<String>
""")
