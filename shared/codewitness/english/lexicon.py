"""The words that carry meaning, by class. Each key is a pattern, as `patterns` describes."""

from __future__ import annotations

from collections.abc import Hashable

from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Depth, Form, Has, Kind, Not, Order, Related
from codewitness.analyses.query.terms import Relation
from codewitness.english import verbs
from codewitness.english.combining import either_way, related
from codewitness.english.conditions import (
    IS_A_TEST,
    IS_DUNDER,
    IS_EXTENSION,
    IS_LOCAL,
    IS_NESTED,
    IS_PRIVATE,
    IS_PROPERTY,
    IS_PROTECTED,
    IS_PUBLIC,
    IS_TEST,
    IS_TESTED,
    IS_TOP_LEVEL,
    IS_UNDERSCORED,
    TESTS,
    decorated,
    holding,
    holding_any,
)
from codewitness.english.parts import ANY_DEPTH, DIRECT, Noun, Reach
from codewitness.english.stand_ins import HOLE, IS_GUARDED, IS_UNUSED, about, described_as, in_the_role
from codewitness.graph.vocabulary import LABELS, LANGUAGES

Entries = dict[str, Hashable]


def _things(kind: Kind, *conditions: Condition) -> Form:
    return Form(kind, where=conditions)


def _of(kind: Kind, relation: Relation, depth: Depth | None = None) -> Form:
    """A noun such as `callers`, which is of something. With no depth, it has the relation's usual one."""
    return _things(kind, Related(relation, HOLE, depth) if depth else related(relation, HOLE))


def _nouns(table: dict[str, Form]) -> Entries:
    """Each pattern marks the plural's ending with `+`."""
    entries: Entries = {}
    for pattern, form in table.items():
        entries[pattern.replace("y+", "ies").replace("s+", "ses").replace("+", "s")] = Noun(form)
        entries.setdefault(pattern.replace("+", ""), Noun(form, is_plural=False))
    return entries


_IS_STATIC = Has("is_static")
_IS_ABSTRACT = Has("is_abstract")
FRAMEWORK = (
    "django|flask|fastapi|rails|laravel|spring|nest|react|vue|celery|orm|database|db|data|cli|management|background|"
    "api|rest|razor|custom|nestjs|prisma|jpa|ef|ef core|entity framework"
)
_ROLES = (
    "model entity controller view component command task job serializer middleware migration exception error "
    "form schema dto validator query"
)
FOLDER_ROLES = (*_ROLES.split(), "service", "repository", "page", "mapper")
"""Where no class has one of these roles, the files that are named for it do."""
_KINDS = {
    **{
        "|".join(f"{noun}+" for noun in label.nouns if noun != "rpc"): Form("type" if name == "Class" else name.lower())
        for name, label in LABELS.items()
        if name != "Middleware"
    },
    **{
        f"[{FRAMEWORK}] [{FRAMEWORK}] [{FRAMEWORK}] ({role}+|{role} class+)": in_the_role(role)
        for role in _ROLES.split()
    },
    **{f"{role} class+|(jpa|spring|spring data) {role}+": in_the_role(role) for role in ("service", "repository")},
    "(route|request|http|api|endpoint) handler+|(view|handler) function+|controller (action+|method+)": in_the_role(
        "view"
    ),
    "handler+": in_the_role("handler"),
    "signal handler+": in_the_role("signal-handler"),
    "(error|exception) handler+": in_the_role("exception-handler"),
    "handler class+": _things("class", Has("name", "ends_with", "Handler")),
    "(http|web|url) (route+|endpoint+)|url+|url pattern+": Form("route"),
    "[http|api] (route+|endpoint+) (and|with) [their] (handlers|methods)": Form("route"),
    "(api|rest|rest api) (route+|endpoint+|url+)|api+": _things("route", described_as("api")),
    "client component+": _things("module", holding_any("use client")),
    "server action+": _things("function", IS_PUBLIC, Related("within", _things("module", holding_any("use server")))),
    "export+": _things("symbol", IS_PUBLIC, IS_TOP_LEVEL),
    "rpc+|grpc (method+|endpoint+|route+|call+)": _things("route", Has("method", "=", "GRPC")),
    "(db|sql) table+|[mongo|mongodb] collections": Form("table"),
    "[many to many] (join|junction|pivot|association) table+": _things("table", Has("is_join")),
    "[kafka|rabbitmq|message] (topic+|queue+)|message+": Form("topic"),
    "envvar+|(environment|env) setting+": Form("envvar"),
    "secrets|api keys": _things("envvar", about("secret")),
    "dir+|subfolder+|subdirectory+|package+": Form("folder"),
    "[external|third party|npm|python|pip|nuget|maven|cargo] (package+|dependency+|library+)": Form("package"),
    "(nest|nestjs|angular) module+": in_the_role("module"),
    "(external|third party) dep+|go module+|(gradle|maven|go|node|npm) dependency+": Form("package"),
    "function (body+|implementation+)|helper+|(helper|utility) function+|func+|fn+|def+|"
    "routine+|procedure+|subroutine+|callable+|function definition+": Form("function"),
    "method+|member function+|associated (function+|fn+)|meth+|method definition+|receiver (method+|function+)": Form(
        "method"
    ),
    "(subclass|child class|derived class) method+": _things("method", Related("within", _of("type", "inherits"))),
    "constructor+|ctor+|initializer+|initialiser+": Form("constructor"),
    "class+|class definition+": Form("class"),
    "type definition+|data type+": Form("type"),
    "interface+|interface type+": Form("interface"),
    "struct+|structure+|struct type+": Form("struct"),
    "enum+|enumeration+": Form("enum"),
    "trait+": Form("trait"),
    "record+|record (class+|type+)": _things("class", Has("is_record")),
    "[type] alias+": Form("alias"),
    "source file+|mod+": Form("module"),
    "var+": Form("variable"),
    "global+|global variable+": _things("variable", IS_TOP_LEVEL),
    "constant+|const+": Form("constant"),
    "field+|attribute+|attr+|(instance|class|member) (variable+|attribute+)": Form("field"),
    "symbol+|member+|name+|identifier+": Form("symbol"),
    "definition+|declaration+|item+": Form("definition"),
    "place+|location+|spot+|thing+|[source] code|(piece+|part+|bit+) of [the] code|code path+|scope+|parts|bits|"
    "pieces|areas": Form(),
    "external+|(external|third party|outside) (symbol+|name+)": Form("external"),
    "classmethod+|class method+": _things("method", decorated("classmethod")),
    "extension method+": _things("method", IS_EXTENSION),
    "staticmethod+": _things("method", _IS_STATIC),
    "abstractmethod+": _things("method", _IS_ABSTRACT),
    "instance method+": _things("method", Not(_IS_STATIC), Not(decorated("classmethod"))),
    "property+|property (method+|getter+)": _things("method", IS_PROPERTY),
    "cached property+": _things("method", decorated("cached_property")),
    "dataclass+|data class+": _things("class", decorated("dataclass")),
    "[pytest] fixture+": _things("function", decorated("fixture")),
    "coroutine+": _things("function", Has("is_async")),
    "dunder+": _things("method", IS_DUNDER),
    "generator+|generator function+": _things("function", holding_any("yield")),
    "closure+|inner function+": _things("function", IS_LOCAL),
    "test+|test case+": TESTS,
    "unit test+": TESTS.having(described_as("unit")),
    **{f"{verb}ter+": _things("method", Has("name", "starts_with", verb)) for verb in ("get", "set")},
    "test (helper+|utility+|util+)": TESTS.having(Not(IS_A_TEST)),
    "test suite+|testing code": _things("code", IS_TEST),
    "(production|prod|library|application|shipped) code": _things("code", Not(IS_TEST)),
}
_ITS_MODEL = _of("class", "maps_to")
_ITS_MODEL_AND_BASES = _things("class", AnyOf((*_ITS_MODEL.where, related("inherited_by", _ITS_MODEL))))
COLUMNS = _things("field", Related("defined_by", _ITS_MODEL_AND_BASES))
_RELATIONAL = {
    "column+": COLUMNS,
    "relation+|relationship+|association+|related (model+|entity+)": _things("code", either_way(HOLE)),
    "caller+|invoker+|(calling|caller) (function+|method+|code)|(incoming|inbound) (call+|[call] edge+)|fan in": _of(
        "code", "calls"
    ),
    "[incoming|reverse|inbound] call hierarchy|(incoming|reverse|inbound) call (tree|graph|chain+)|"
    "caller (tree|hierarchy|graph|chain+)": _of("code", "calls", depth="any"),
    "(outgoing|forward) call (tree|graph|hierarchy)|callee (tree|hierarchy|graph)": _of(
        "function", "called_by", depth="any"
    ),
    "callers [,] (and|plus) ([the] callers of [the|those] callers|grandcallers|grand callers|their callers)": _of(
        "code", "calls", depth=2
    ),
    "(children|subclasses) [,] (and|plus) grandchildren": _of("type", "inherits", depth=2),
    "callee+|(called|invoked) (function+|method+)|(outgoing|outbound) (call+|[call] edge+)|fan out": _of(
        "function", "called_by"
    ),
    "subclass+|sub class+|subtype+|sub type+|descendant+|descendent+|inheritor+|children|child|kinds|variants|"
    "(child|derived|descendant|inheriting) (class+|type+)|"
    "(subclass|descendant) (tree|hierarchy|chain|list)": _of("type", "inherits"),
    "subinterface+|sub interface+|subtrait+": _of("interface", "inherits"),
    "ancestor+|ancestor (class+|type+)|ancestry|(inheritance|superclass|ancestor|parent|base class) chain|lineage|"
    "mro": _of("type", "inherited_by"),
    "superclasses|super classes|supertypes|super types|base (classes|types)|baseclasses": _of("type", "inherited_by"),
    "parent+|parent (class+|type+)|base+": _of("type", "inherited_by", depth=1),
    "superinterface+|super interface+|supertrait+": _of("interface", "inherited_by"),
    "implementation+|implementer+|implementor+|impl+|implementing (class+|type+|struct+)": _of("code", "implements"),
    "override+|overrider+|overriding (method+|function+|implementation+|version+|definition+)|redefinition+|"
    "reimplementation+|subclass (override+|implementation+|version+)|overridden version+": _of("function", "overrides"),
    "(base|parent|super|superclass|baseclass|base class|parent class|inherited|original|overridden) "
    "(method|implementation|version|definition)": _of("function", "overridden_by", depth=1),
    "importer+|importing (module+|file+)|(reverse|incoming|inbound) [internal] import+": _of("module", "imports"),
    "import+|(imported|import) (module+|file+)|import (list|dependency+)": _of("module", "imported_by"),
    "(outgoing|outbound) [internal] import+": _of("module", "imported_by"),
    "user+|usage+|use+|client+|dependent+|dependant+|reverse dependency+|reference+|ref+|(usage|use) site+": _of(
        "code", "uses"
    ),
    "dependency+|dep+": _of("code", "used_by"),
    "instantiation+|construction+|creator+|instantiator+|(instantiation|construction|creation) (site+|point+)|"
    "constructor (call+|invocation+|call site+|caller+|usage+|use+)|"
    "allocation+|allocation site+": _of("code", "instantiates"),
    "[class|type|inheritance] hierarchy|inheritance tree": _things("type", either_way(HOLE, "inherits")),
    "publisher+|producer+|emitter+|sender+": _of("code", "publishes"),
    "consumer+|subscriber+|listener+": _of("code", "consumes"),
    "reader+": _of("code", "reads"),
    "writer+|writes": _of("code", "writes"),
    "[possible|enum] values|enum (constants|cases)": _of("symbol", "defined_by"),
    "settings|shape|data": _of("field", "defined_by"),
    "action+": _of("method", "defined_by").having(Related("handles")),
    "contents|outline|table of contents": _of("symbol", "defined_by"),
}
_CALL_SITES = "call+|invocation+|call (site+|location+)|callsite+|(function|method) call+"
CALL_SITES = _of("code", "calls").but(count="sites")

_NOUNS = _nouns(_KINDS | _RELATIONAL | {_CALL_SITES: CALL_SITES}) | {
    "[django] apps": Noun(Form("folder")),
    "script": Noun(Form("module"), False),
    "database|db": Noun(Form("table"), False),
    "superclass|super class|supertype|base (class|type)|baseclass": Noun(_of("type", "inherited_by", depth=1), False),
}

_SIDES: Entries = {
    "frontend|front end|client side": described_as("frontend"),
    "backend|back end|server side": described_as("backend"),
}
_ADJECTIVES: Entries = {
    "public|exported|pub|publicly (visible|accessible)": IS_PUBLIC,
    "private": IS_PRIVATE,
    "underscore|underscored|underscore (prefixed|named)|leading underscore": IS_UNDERSCORED,
    "non public|unexported|non exported": Not(IS_PUBLIC),
    "protected": IS_PROTECTED,
    "authenticated|secured|guarded": IS_GUARDED,
    "unauthenticated|unprotected|unsecured|unguarded": Not(IS_GUARDED),
    "async|asynchronous|async def|coroutine": Has("is_async"),
    "sync|synchronous": Not(Has("is_async")),
    "(top|module|file|package|global) (level|scope)|toplevel|free|standalone|free standing|freestanding|"
    "stand alone|global|plain|outermost": IS_TOP_LEVEL,
    "nested|inner": IS_NESTED,
    "static": _IS_STATIC,
    "abstract": _IS_ABSTRACT,
    "dunder|magic|special|double underscore": IS_DUNDER,
    "test": IS_TEST,
    "generated|auto generated": Has("is_generated"),
    "documented": Has("docstring"),
    "undocumented": Not(Has("docstring")),
    "decorated": Has("decorators"),
    "undecorated": Not(Has("decorators")),
    "uncalled": Not(Related("called_by")),
    "unused|unreferenced|dead|unreachable|orphaned": IS_UNUSED,
    "tested|covered by [any|a] (test|tests)": IS_TESTED,
    "untested|uncovered": Not(IS_TESTED),
    "mutually recursive": Related("calls", scope="mutual"),
    **_SIDES,
    **{word: described_as(word) for word in ("transactional", "deprecated", "scheduled", "cached")},
    "overriding": Related("overrides"),
    "overridden": Related("overridden_by"),
}
_EXTENSIONS = {".py": "python", ".ts": "typescript", ".js": "javascript", ".go": "go", ".java": "java", ".rs": "rust"}
_LANGUAGES = {"|".join(each.names).lower(): name for name, each in LANGUAGES.items()} | _EXTENSIONS
_DELETES = holding_any("delete|Delete|DELETE|deleteMany|deleteById|remove|Remove|destroy")
_INSERTS = holding_any("insert|Insert|INSERT|create|Create|createMany|bulk_create|add|Add|AddAsync|save|Save")

_OFTEN = "[often|frequently|commonly|widely|heavily]"
_SUPERLATIVES: Entries = {
    "longest|largest|biggest|lengthiest|most (long|large|big|lengthy)": Order("lines"),
    "shortest|smallest|tiniest": Order("lines", ascending=True),
    "most (complex|complicated)|(worst|highest) [cyclomatic] complexity": Order("complexity"),
    "simplest|least (complex|complicated)": Order("complexity", ascending=True),
    f"most {_OFTEN} (called|invoked)": Order("called_by"),
    f"least {_OFTEN} (called|invoked)": Order("called_by", ascending=True),
    f"most {_OFTEN} (used|referenced)": Order("used_by"),
    f"most {_OFTEN} (imported|depended on)": Order("imported_by"),
    f"most {_OFTEN} (subclassed|extended|inherited|implemented)": Order("inherited_by"),
    f"most {_OFTEN} (instantiated|constructed)": Order("instantiated_by"),
    f"most {_OFTEN} overridden": Order("overridden_by"),
}

LEXICON: dict[str, Entries] = {
    "NOUN": _NOUNS,
    "VERB": verbs.inflected(verbs.present),
    "VERBING": verbs.inflected(verbs.gerund),
    "VERBED": verbs.inflected(verbs.participle),
    "BARE_VERB": {"inherit|inherits|derive|derives|descend|descends": "inherits", "depend|depends|rely|relies": "uses"},
    "BARE_VERBING": {"inheriting|deriving|derived|descending|descended": "inherits", "depending|relying": "uses"},
    "LOOSE_VERB": {
        "need|needs": "uses",
        "produce|produces": "instantiates",
        "run|runs": "calls",
        "load|loads": "imports",
        "house|houses": "contains",
    },
    "CODE_VERB": {"extends": "inherits", "implements": "implements", "import": "imports", "new": "instantiates"},
    "ACT": {
        "(call|calls|invocation|invocations) (to|into|of)|call (site|sites) (of|for)": "calls",
        "(import|imports|using|usings) [statement|statements|line|lines|directive] (of|for|from|on)": "imports",
        "(reference|references) to|(dependency|dependence) on|(use|uses|usage) of": "uses",
        "(instantiation|instantiations|construction|constructions) of|"
        "constructor (call|calls) (to|of|for)": "instantiates",
        "(override|overrides|redefinition|reimplementation) (of|for)": "overrides",
    },
    "GROUP": {
        "file|files|module|source file": "file",
        "folder|folders|directory": "folder",
        "package|packages": "package",
        "class|classes|type|struct": "class",
        "[programming] language": "language",
        "service|microservice": "service",
        "[http] (method|verb)": "method",
        "project|repo|repository": "project",
    },
    "ADJECTIVE": _ADJECTIVES,
    "TRANSPORT": {
        "http|rest": "http",
        "grpc": "grpc",
        "[a] [message] (queue|queues)|messaging": "queue",
        "library": "library",
    },
    "SIDE": _SIDES,
    "CONSTRUCT": {
        "try [or] [except|catch] [block|blocks]": AllOf((holding("try"), holding_any("except|catch"))),
        "bare (except|excepts)": holding_any("except:"),
        "goroutine|goroutines": holding_any("go func"),
        **{f"{word} [statement|statements]": holding_any(word) for word in ("defer", "yield", "await", "goto")},
    },
    "WRITING": {
        "(delete|deletes|remove|removes) [rows|records|data] from": _DELETES,
        "(insert|inserts) [rows|records|data] into": _INSERTS,
    },
    "STACK": {
        "(database|databases|db) [engine|engines|server|backend|backends|driver]|dbms": "database",
        "orm": "orm",
        "port": "port",
        "[web] (framework|frameworks)": "framework",
        "(test|testing) (framework|frameworks|runner)": "test",
    },
    "RUNTIME": {"go|golang": "go", "java|jdk": "java", "python": "python", "node": "node", "dotnet": "net"},
    "JOINT": {"or": "or", "and|but": "and"},
    "LANGUAGE": {words: Has("language", "=", name) for words, name in _LANGUAGES.items()},
    "SUPERLATIVE": _SUPERLATIVES,
    "MEASURE": {
        "[source] lines [of (code|source)]|loc|sloc|line (count|length|counts)|length|size|(number|count) of lines "
        "[of code]|line span|(length|size) in lines [of code]|"
        "(body|function|method|total) (length|size)|(total|raw) (lines|line count)": "lines",
        "[cyclomatic|mccabe] complexity [score]": "complexity",
        "parameters|params|arguments|args|arity|(parameter|argument) count|"
        "number of (parameters|params|arguments|args)": "parameter_count",
    },
    "MOST": {"[the] (most|highest|greatest|largest|biggest) [number of]": False, "[the] (fewest|least|lowest)": True},
    "DIRECTION": {
        "descending|desc|(most|highest|largest|longest|biggest) first": False,
        "ascending|asc|(least|fewest|lowest|smallest|shortest) first": True,
    },
    "COMPARED": {
        "(more|greater|higher|longer|bigger|larger) than|over|above|exceeding|exceed|exceeds|in excess of|>": ">",
        "at least|(no|not) (less|fewer|shorter) than|[a] minimum [of]|>=": ">=",
        "(less|fewer|lower|shorter|smaller) than|under|below|<": "<",
        "at most|(no|not) (more|longer) than|up to|[a] maximum [of]|<=": "<=",
        "exactly|precisely|only|just|=": "=",
    },
    "OR_MORE": {
        "or (more|longer|higher|greater|above|over)|+|plus|and up": ">=",
        "or (fewer|less|shorter|lower)": "<=",
    },
    "PATTERN": {
        "(start|starts|starting|begin|begins|beginning|prefixed) (with|by)|[the|a] prefix": "starts_with",
        "(end|ends|ending|finish|finishes|suffixed) (with|in|by)|[the|a] suffix": "ends_with",
        "contain|contains|containing|include|includes|including|mention|mentions|mentioning": "contains",
        "is|equal to|equals|of": "=",
    },
    "TEXT_PROPERTY": {
        "name|names": "name",
        "signature|signatures": "signature",
        "[file] (path|paths)": "path",
        "url|urls": "url",
        "[http] method|verb": "method",
        "return (type|types|annotation|annotations|type annotation|type hint)": "return_type",
        "docstring|docstrings|doc (string|strings|comment|comments)|javadoc|javadocs|jsdoc|docs|"
        "documentation": "docstring",
    },
    "DEPTH_ADJECTIVE": {
        "direct|immediate|(first|1st) (level|degree|order|generation)|nearest|closest|non transitive": DIRECT,
        "transitive|recursive|indirect|(direct|immediate) (and|or|plus|+) (indirect|transitive|not|otherwise)|"
        "(indirect|transitive) (and|or|plus|+) direct|eventual": ANY_DEPTH,
        "upstream|downstream": Reach("any", is_implied=True),
        "(first|1st) (and|or) (second|2nd) (level|degree|order)|(second|2nd) (level|degree|order)": Reach(2),
    },
    "DEPTH_ADVERB": {
        "directly|immediately|explicitly|straight|first hand|firsthand|non (transitively|recursively)": DIRECT,
        "transitively|recursively|indirectly|eventually|ultimately|[either|whether|both] directly (and|or) "
        "(indirectly|transitively|not|otherwise)|even indirectly|"
        "(indirectly|transitively) (and|or) directly": ANY_DEPTH,
        "only indirectly|indirectly only|indirectly but not directly": Reach("any", beyond=1),
    },
}
