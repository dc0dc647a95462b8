"""What is known of the standard library: its names, and the members through which a project's own types flow.

Well-known types go by their short names, and a type of another crate shares the entry of its last name. `::name` is
called through the type and `@Name` is an associated type. `S` is the receiver and `X` an explicit type argument.
"""

from __future__ import annotations

from codewitness.resolve.library import Library


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STANDARD = frozenset({"std", "core", "alloc"})
PRIMITIVES = _words("bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize")
_HOMES = {
    "": " ".join([*PRIMITIVES, "array", "slice", "tuple", "ptr"]),
    "any": "Any",
    "borrow": "Cow ToOwned Borrow BorrowMut",
    "boxed": "Box",
    "cell": "Cell RefCell Ref RefMut UnsafeCell OnceCell LazyCell",
    "clone": "Clone",
    "cmp": "PartialEq Eq PartialOrd Ord Reverse",
    "collections": "HashMap BTreeMap HashSet BTreeSet VecDeque BinaryHeap LinkedList",
    "convert": "From Into TryFrom TryInto AsRef AsMut",
    "default": "Default",
    "fmt": "Debug Display",
    "future": "Future",
    "hash": "Hash",
    "iter": "Iterator IntoIterator DoubleEndedIterator ExactSizeIterator Extend FromIterator Peekable Flatten",
    "marker": "Copy Send Sync Sized Unpin",
    "mem": "drop ManuallyDrop MaybeUninit",
    "ops": "Deref DerefMut Drop Fn FnMut FnOnce Range",
    "option": "Option",
    "option::Option": "Some None",
    "pin": "Pin",
    "rc": "Rc",
    "result": "Result",
    "result::Result": "Ok Err",
    "string": "String ToString",
    "sync": "Arc Mutex RwLock MutexGuard OnceLock LazyLock",
    "thread": "LocalKey JoinHandle",
    "vec": "Vec",
}
_FULL = {name: "::".join(filter(None, ("std", home, name))) for home, names in _HOMES.items() for name in names.split()}

PRELUDE_TRAITS = _words("""
    AsMut AsRef Clone Copy Default DoubleEndedIterator Drop Eq ExactSizeIterator Extend Fn FnMut FnOnce From
    FromIterator Future Into IntoIterator Iterator Ord PartialEq PartialOrd Send Sized Sync ToOwned ToString TryFrom
    TryInto Unpin
""")
PRELUDE = PRELUDE_TRAITS | PRIMITIVES | _words("Box Debug Err Hash None Ok Option Result Some String Vec drop")
MARKERS = frozenset({"Send", "Sync", "Sized", "Unpin", "Any"})
DERIVED_METHODS = {
    "clone": "Clone", "clone_from": "Clone", "default": "Default", "fmt": "Debug", "hash": "Hash", "eq": "PartialEq",
    "ne": "PartialEq", "cmp": "Ord", "partial_cmp": "PartialOrd",
}  # fmt: skip
"""The trait of each method that `derive` writes, and that the standard containers and pointers have too."""
ITERATORS = _words("""
    Iterator DoubleEndedIterator ExactSizeIterator FusedIterator Iter IterMut IntoIter Drain Keys Values ValuesMut
    Peekable Enumerate Rev Fuse Skip Take Cloned Copied Chain Zip Chars Flatten Filter Map StepBy Range RangeInclusive
""")
ADAPTORS = _words("Peekable Rev Fuse Skip Take Cloned Copied Chain Filter StepBy")
"""They yield what their first type argument yields."""
ANY = "any"
"""The entry for the methods that nearly every type has."""


def canonical(name: str) -> str:
    """One name for each outside thing, however it was reached."""
    root, *rest = name.split("::")
    if rest and (rest[-1] == "Result" or (root in ("Option", "Result") and rest[-1] in PRELUDE)):
        return rest[-1]
    if root not in STANDARD or not rest:
        return name
    full = _FULL.get(rest[-1], "")
    return rest[-1] if full.split("::")[1:2] == rest[:1] else "::".join(["std", *rest])


def full_name(name: str) -> str:
    head, separator, rest = name.partition("::")
    return _FULL.get(head, head) + separator + rest


def last_name(name: str) -> str:
    return name.rpartition("::")[2]


LIBRARY = Library("""
    Some: (T) -> Option<T>
    Ok: (T) -> Result<T, E>
    Err: (E) -> Result<T, E>
    std::mem::take ptr::read: (X) -> X
    std::mem::replace std::cmp::min std::cmp::max: (X, X) -> X
    std::iter::once std::iter::repeat: (T) -> Iterator<T>
    std::iter::from_fn: (() -> Option<T>) -> Iterator<T>
    std::iter::repeat_with: (() -> T) -> Iterator<T>
    std::iter::successors: (Option<T>, (T) -> Option<T>) -> Iterator<T>
    slice::from_ref slice::from_mut: (T) -> slice<T>
    slice::from_raw_parts slice::from_raw_parts_mut: (ptr<T>) -> slice<T>
    std::thread::spawn: (() -> T) -> JoinHandle<T>
    tokio::spawn tokio::task::spawn: (Future<T>) -> Future<Result<T, ?>>
    std::sync::mpsc::channel: () -> tuple<std::sync::mpsc::Sender<X>, std::sync::mpsc::Receiver<X>>
    serde_json::from_str serde_json::from_slice serde_json::from_value serde_json::from_reader: () -> Result<X, ?>
    toml::from_str: () -> Result<X, ?>
    any:
        clone to_owned borrow borrow_mut by_ref into_iter: () -> S
        min max clamp: (S) -> S
        to_string: () -> String
        into as_ref as_mut: () -> X
        try_into: () -> Result<X, ?>
        downcast_ref downcast_mut: () -> Option<X>
        downcast: () -> Result<X, ?>
        pow abs wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub saturating_mul: () -> S
        checked_add checked_sub checked_mul checked_div: () -> Option<S>
        count_ones count_zeros leading_zeros trailing_zeros: () -> u32
        ::default ::from ::from_iter ::from_ne_bytes ::from_le_bytes ::from_be_bytes: () -> S
        ::clone: (S) -> S
        ::try_from ::from_str: () -> Result<S, ?>
    Into<T>, AsRef<T>, AsMut<T>, Borrow<T>, BorrowMut<T>:
        into as_ref as_mut borrow borrow_mut: () -> T
    TryInto<T>:
        try_into: () -> Result<T, ?>
    Future<T>:
        @Output: T
    Option<T>, Result<T, E>:
        @Item @Try: T
        unwrap expect unwrap_or_default unwrap_unchecked: () -> T
        unwrap_or: (T) -> T
        as_ref as_mut as_deref as_deref_mut cloned copied: () -> Self
        or: (Self) -> Self
        inspect: ((T) -> ?) -> Self
        iter iter_mut: () -> Iterator<T>
        map_or: (R, (T) -> R) -> R
        is_some is_none is_ok is_err is_some_and is_none_or is_ok_and: ((T) -> ?) -> bool
        context with_context wrap_err wrap_err_with: () -> Result<T, ?>
    Option<T>:
        take: () -> Self
        replace: (T) -> Self
        insert get_or_insert: (T) -> T
        unwrap_or_else get_or_insert_with: (() -> T) -> T
        map: ((T) -> R) -> Option<R>
        map_or_else: (() -> R, (T) -> R) -> R
        and: (Option<R>) -> Option<R>
        and_then: ((T) -> Option<R>) -> Option<R>
        filter take_if: ((T) -> ?) -> Self
        or_else: (() -> Self) -> Self
        ok_or: (E) -> Result<T, E>
        ok_or_else: (() -> E) -> Result<T, E>
        zip: (Option<R>) -> Option<tuple<T, R>>
        flatten: () -> T
    Result<T, E>:
        ok: () -> Option<T>
        err: () -> Option<E>
        unwrap_err expect_err: () -> E
        unwrap_or_else: ((E) -> T) -> T
        map: ((T) -> R) -> Result<R, E>
        map_err: ((E) -> R) -> Result<T, R>
        map_or_else: ((E) -> R, (T) -> R) -> R
        inspect_err: ((E) -> ?) -> Self
        and_then: ((T) -> Result<R, E>) -> Result<R, E>
        or_else: ((E) -> Result<T, R>) -> Result<T, R>
    Box<T>, Rc<T>, Arc<T>, Pin<T>, Cow<T>, Ref<T>, RefMut<T>, ManuallyDrop<T>, MutexGuard<T>, RwLockReadGuard<T>:
        @Target: T
    RwLockWriteGuard<T>, Lazy<T>, LazyLock<T>, LazyCell<T>, AssertUnwindSafe<T>:
        @Target: T
    Box<T>, Rc<T>, Arc<T>, Pin<T>, ManuallyDrop<T>, Cell<T>, RefCell<T>, UnsafeCell<T>, Mutex<T>, RwLock<T>:
        ::new ::new_unchecked: (T) -> Self
        ::into_inner: (Self) -> T
    Box<T>, Rc<T>, Arc<T>, Cow<T>:
        as_ref as_mut: () -> T
        ::pin: (T) -> Pin<Self>
        ::leak ::make_mut ::unwrap_or_clone: (Self) -> T
        ::get_mut: (Self) -> Option<T>
        ::try_unwrap: (Self) -> Result<T, Self>
        ::from_raw: (ptr<T>) -> Self
        ::into_raw ::as_ptr: (Self) -> ptr<T>
    Rc<T>:
        ::downgrade: (Self) -> std::rc::Weak<T>
    Arc<T>:
        ::downgrade: (Self) -> std::sync::Weak<T>
    std::sync::Weak<T>:
        upgrade: () -> Option<Arc<T>>
    Weak<T>:
        upgrade: () -> Option<Rc<T>>
    Pin<T>:
        as_ref as_mut: () -> Self
        get_ref get_mut get_unchecked_mut: () -> T
    Cow<T>:
        into_owned to_mut: () -> T
        ::Borrowed ::Owned: (T) -> Self
    Cell<T>, RefCell<T>:
        get get_mut take into_inner: () -> T
        set replace: (T) -> T
    RefCell<T>:
        borrow borrow_mut: () -> Ref<T>
        try_borrow try_borrow_mut: () -> Result<Ref<T>, ?>
    UnsafeCell<T>:
        get: () -> ptr<T>
        get_mut into_inner: () -> T
    Mutex<T>, RwLock<T>:
        lock read write try_lock try_read try_write: () -> Result<MutexGuard<T>, ?>
        get_mut into_inner: () -> Result<T, ?>
    parking_lot::Mutex<T>, parking_lot::RwLock<T>, tokio::sync::Mutex<T>, tokio::sync::RwLock<T>:
        lock read write blocking_lock: () -> MutexGuard<T>
        get_mut into_inner: () -> T
    OnceCell<T>, OnceLock<T>:
        get get_mut take: () -> Option<T>
        get_or_init: (() -> T) -> T
    LocalKey<T>:
        with: ((T) -> R) -> R
    MaybeUninit<T>:
        assume_init assume_init_ref assume_init_mut: () -> T
    JoinHandle<T>:
        join: () -> Result<T, ?>
        @Output: Result<T, ?>
    Sender<T>, SyncSender<T>, UnboundedSender<T>:
        send: (T) -> ?
    tokio::sync::mpsc::Receiver<T>, tokio::sync::mpsc::UnboundedReceiver<T>:
        recv: () -> Future<Option<T>>
    Receiver<T>:
        @Item: T
        recv try_recv recv_timeout: () -> Result<T, ?>
        iter try_iter: () -> Iterator<T>
    ptr<T, M>:
        add sub offset wrapping_add wrapping_sub: () -> Self
        cast: () -> ptr<X, M>
        cast_mut: () -> ptr<T, mut>
        cast_const: () -> ptr<T, const>
        read: () -> T
        is_null: () -> bool
        as_ref as_mut: () -> Option<T>
    NonNull<T>:
        as_ptr: () -> ptr<T, mut>
        as_ref as_mut: () -> T
        ::new: (ptr<T>) -> Option<Self>
        ::new_unchecked: (ptr<T>) -> Self
    Vec<T>, SmallVec<T>, ArrayVec<T>, array<T>:
        @Target: slice<T>
    array<T>:
        @Item: T
        map: ((T) -> R) -> array<R>
    slice<T>, Vec<T>, VecDeque<T>, LinkedList<T>, BinaryHeap<T>, HashSet<T>, BTreeSet<T>, IndexSet<T>, ArrayVec<T>:
        @Item @Index: T
        len capacity: () -> usize
        is_empty clear: () -> bool
        iter iter_mut drain range difference intersection union: () -> Iterator<T>
        get get_mut first last first_mut last_mut front back front_mut back_mut peek: () -> Option<T>
        pop pop_front pop_back pop_first pop_last: () -> Option<T>
        push push_back push_front contains: (T) -> bool
        retain retain_mut: ((T) -> ?) -> tuple
        extend extend_from_slice append: (IntoIterator<T>) -> tuple
        ::new ::with_capacity: () -> Self
        ::from ::from_iter: (IntoIterator<T>) -> Self
    HashSet<T>, BTreeSet<T>, IndexSet<T>:
        insert remove: (T) -> bool
    Vec<T>:
        insert resize: (?, T) -> tuple
        remove swap_remove: () -> T
        truncate reserve set_len dedup: () -> tuple
        dedup_by: ((T, T) -> ?) -> tuple
        dedup_by_key: ((T) -> ?) -> tuple
        split_off: () -> Self
        as_slice as_mut_slice into_boxed_slice: () -> slice<T>
    slice<T>:
        to_vec into_vec: () -> Vec<T>
        as_ref as_mut: () -> Self
        get_unchecked get_unchecked_mut: () -> T
        as_ptr: () -> ptr<T, const>
        as_mut_ptr: () -> ptr<T, mut>
        chunks chunks_mut chunks_exact windows split: ((T) -> ?) -> Iterator<Self>
        split_at split_at_mut: () -> tuple<Self, Self>
        split_first split_last split_first_mut split_last_mut: () -> Option<tuple<T, Self>>
        sort sort_unstable reverse swap fill copy_from_slice starts_with ends_with binary_search: () -> tuple
        sort_by sort_unstable_by: ((T, T) -> ?) -> tuple
        sort_by_key sort_unstable_by_key sort_by_cached_key binary_search_by partition_point: ((T) -> ?) -> tuple
        binary_search_by_key: (?, (T) -> ?) -> tuple
    HashMap<K, V>, BTreeMap<K, V>, IndexMap<K, V>, FxHashMap<K, V>, AHashMap<K, V>:
        @Item: tuple<K, V>
        @Index: V
        len: () -> usize
        is_empty clear contains_key: () -> bool
        get get_mut remove shift_remove swap_remove: () -> Option<V>
        insert: (K, V) -> Option<V>
        iter iter_mut drain range range_mut: () -> Iterator<tuple<K, V>>
        keys into_keys: () -> Iterator<K>
        values values_mut into_values: () -> Iterator<V>
        get_key_value remove_entry first_key_value last_key_value get_index: () -> Option<tuple<K, V>>
        pop_first pop_last get_index_mut shift_remove_entry: () -> Option<tuple<K, V>>
        retain: ((K, V) -> ?) -> tuple
        sort_by: ((K, V, K, V) -> ?) -> tuple
        extend: (IntoIterator<tuple<K, V>>) -> tuple
        ::new ::with_capacity: () -> Self
        ::from ::from_iter: (IntoIterator<tuple<K, V>>) -> Self
    HashMap<K, V>, FxHashMap<K, V>, AHashMap<K, V>:
        entry: (K) -> std::collections::hash_map::Entry<K, V>
    BTreeMap<K, V>:
        entry: (K) -> std::collections::btree_map::Entry<K, V>
    IndexMap<K, V>:
        entry: (K) -> indexmap::map::Entry<K, V>
    Entry<K, V>, OccupiedEntry<K, V>, VacantEntry<K, V>:
        or_insert insert: (V) -> V
        or_insert_with: (() -> V) -> V
        or_default get get_mut into_mut remove shift_remove: () -> V
        and_modify: ((V) -> ?) -> Self
        key: () -> K
        ::Occupied ::Vacant: (Self) -> Self
    Poll<T>:
        ::Ready: (T) -> Self
    Keys<K, V>:
        @Item: K
    Values<K, V>, ValuesMut<K, V>:
        @Item: V
    Iterator<T>, Range<T>, RangeInclusive<T>, IntoIterator<T>:
        @Item: T
    Iterator<T>:
        next next_back last nth nth_back min max peek peek_mut: () -> Option<T>
        rev skip take step_by cloned copied peekable fuse cycle sorted unique dedup: () -> Self
        chain: (IntoIterator<T>) -> Self
        filter skip_while take_while inspect sorted_by_key: ((T) -> ?) -> Self
        find rfind max_by_key min_by_key next_if: ((T) -> ?) -> Option<T>
        max_by min_by reduce: ((T, T) -> ?) -> Option<T>
        map: ((T) -> R) -> Iterator<R>
        filter_map map_while flat_map: ((T) -> IntoIterator<R>) -> Iterator<R>
        find_map: ((T) -> Option<R>) -> Option<R>
        flatten: () -> Flatten<Self>
        enumerate: () -> Iterator<tuple<usize, T>>
        zip: (IntoIterator<R>) -> Iterator<tuple<T, R>>
        scan: (A, (A, T) -> Option<R>) -> Iterator<R>
        fold rfold: (R, (R, T) -> R) -> R
        try_fold: (A, (A, T) -> R) -> R
        try_for_each: ((T) -> R) -> R
        for_each any all: ((T) -> ?) -> bool
        position rposition: ((T) -> ?) -> Option<usize>
        partition: ((T) -> ?) -> X
        count len: () -> usize
        size_hint: () -> tuple<usize, Option<usize>>
        collect sum product unzip: () -> X
        collect_vec: () -> Vec<T>
    String:
        @Target: str
        as_str as_mut_str: () -> str
        into_bytes: () -> Vec<u8>
        push push_str clear truncate insert insert_str: () -> tuple
        ::new ::with_capacity: () -> Self
    str, String:
        @Index: str
        len: () -> usize
        is_empty: () -> bool
        as_bytes: () -> slice<u8>
    str:
        parse: () -> Result<X, ?>
        chars: () -> Iterator<char>
        bytes: () -> Iterator<u8>
        char_indices: () -> Iterator<tuple<usize, char>>
        lines split rsplit splitn rsplitn split_whitespace: () -> Iterator<str>
        trim trim_start trim_end trim_matches trim_start_matches trim_end_matches: () -> str
        get strip_prefix strip_suffix: () -> Option<str>
        split_once rsplit_once: () -> Option<tuple<str, str>>
        to_owned to_lowercase to_uppercase replace repeat: () -> String
        contains starts_with ends_with: () -> bool
        find rfind: () -> Option<usize>
    bool:
        then: (() -> R) -> Option<R>
        then_some: (R) -> Option<R>
""")
