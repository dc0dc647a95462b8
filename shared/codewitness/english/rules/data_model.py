"""What is asked of models and tables: their relations, keys, columns and migrations."""

from __future__ import annotations

from functools import partial

from codewitness.analyses.query.form import Condition, Form, Has, Kind, Related
from codewitness.english.combining import either_way, relate, spread
from codewitness.english.conditions import table_of
from codewitness.english.costs import PREFERRED, SLIGHT, UNUSUAL
from codewitness.english.data_model import ADDING, ANY_MODEL, BETWEEN
from codewitness.english.parser import Rule
from codewitness.english.parts import Noun, Objects, Owner, Request
from codewitness.english.rules.questions import group, whatever
from codewitness.english.rules.requests import request_for

_KEY = "{[a|an|any|the|all [the]] (foreign (key|keys) [constraint|constraints]|fk|fks)}"
_TO = "{to|into|[that|which] ((point|points|pointing|refer|refers) (at|to)|reference|references|referencing)}"
_RELATIONS = "{[a|an|any|the|all [the]] (relation|relations|relationship|relationships|association|associations)}"
_MANY = "{[a|any|the|all [the]] many to many [relation|relations|relationship|relationships]}"
_RELATED = "{(related|linked|connected|associated) (to|with)}"
_MODELS = "{[the|our|all [the]] [database|db|data] (models|entities|tables)}"
_MIGRATION = "{(which|what) migration [file]}"
_PAIRED = either_way(ANY_MODEL, "pairs_with")
_ADDS = "{create|creates|created|add|adds|added|introduces|introduced|made|sets up}"


def _related(objects: Objects) -> Condition | None:
    return spread(objects, either_way)


def _keyed(written: str, objects: Objects) -> Condition | None:
    return relate("has_key_to", objects) if written in ("ForeignKey", "ForeignKeys", "FK", "FKs") else None


def _belonging(head: Noun, owner: Form) -> Noun | None:
    """A name in lower case is more likely a folder's."""
    return group(head, Related("has_key_to", owner)) if (owner.symbol or "")[:1].isupper() else None


def _all_relations() -> Noun | None:
    return whatever(either_way(ANY_MODEL))


def _columns(model: str) -> Noun | None:
    return group(Noun(Form("field")), Owner(Form("table", model)))


def _adding(kind: Kind, name: str) -> Request:
    return request_for(ADDING, Form(kind, name))


RULES = [
    Rule("models", "objects"),
    Rule("models", "{the|a|an}? ANY_WORD", partial(Form, "table"), UNUSUAL),
    Rule("possession", f"{_KEY} {_TO} models", partial(relate, "has_key_to"), PREFERRED),
    Rule("possession", f"{{a|an}}? TEXT {_TO} objects", _keyed, PREFERRED),
    Rule("possession", _KEY, lambda: Related("has_key_to")),
    Rule("core", f"WHICH? {_KEY} {_TO} object", lambda to: whatever(Related("has_key_to", to)), PREFERRED),
    Rule("core", f"{_KEY} {{of|on|in|from}} named", lambda holder: whatever(Related("keyed_by", holder)), PREFERRED),
    Rule("core", f"WHICH {_KEY} {{does}} named {{have}}", lambda holder: whatever(Related("keyed_by", holder))),
    Rule("gap", f"{{does}} named {{have}} {_KEY} {{to}}", partial(relate, "keyed_by")),
    Rule("core", "WHICH head {belong to|belongs to} {a|an}? named", _belonging, PREFERRED),
    Rule("gap", "{does} named {belong to}", partial(relate, "keyed_by"), PREFERRED),
    Rule("participle", "{pointed at by a foreign key of} objects", partial(relate, "keyed_by")),
    Rule("participle", f"{_RELATED} models", _related, PREFERRED),
    Rule("action", "{(relate|relates|link|links) to} objects", _related),
    Rule("possession", f"{_RELATIONS} {{to|with}} models", _related, PREFERRED),
    Rule("possession", f"{_MANY} {{to|with}} named", partial(either_way, relation="pairs_with")),
    Rule("possession", _MANY, lambda: _PAIRED),
    Rule("core", f"WHICH? {_MANY} EXISTING?", lambda: whatever(_PAIRED)),
    Rule("name", "{a|an|the}? NAME {document|collection}", partial(Form, "table"), SLIGHT),
    Rule("gap", f"AUXILIARY? named BE? {_RELATED}", _related),
    Rule("gap", "AUXILIARY named {(relate|link) to|have (relations|relationships|associations) (to|with)}", _related),
    Rule("core", f"{{how (are|do)}} {_MODELS} {{related|relate|connected|linked}} {{to each other}}?", _all_relations),
    Rule("core", f"WHICH? {_RELATIONS} {{[exist|are there] (between|among)}} {_MODELS}", _all_relations, PREFERRED),
    Rule("core", f"WHICH? {_KEY} EXISTING?", lambda: whatever(Related("has_key_to", ANY_MODEL))),
    Rule(
        "core",
        "{how (is|does)} named {(related|relate|linked) (to|with)} named",
        partial(request_for, BETWEEN),
        3 * PREFERRED,
    ),
    Rule("core", "{how (are|do)} named {and} named {related|relate|linked}", partial(request_for, BETWEEN)),
    Rule("core", f"{_RELATIONS} {{between}} named {{and}} named", partial(request_for, BETWEEN), PREFERRED),
    Rule("core", "{what does [the]} NAME {schema|model|table|entity} {look like|store}", _columns, 2 * PREFERRED),
    Rule("core", "WHICH? {columns [are] in|[the] schema (of|for)} {the}? ANY_NAME {table|model}", _columns, SLIGHT),
    Rule("core", "{[what is] [the] (database|db) schema}", lambda: Request("tables"), PREFERRED),
    Rule("core", "{[what is] [the] table name (of|for)} named", lambda model: Noun(table_of(model), False), PREFERRED),
    Rule("core", "{where is [the]} NAME {table (created|added)}", partial(_adding, "table")),
    Rule("core", "{what do we (store|keep) (for|about)} {a|an|each}? ANY_NAME", _columns),
    Rule("possession", "{a|an} ANY_NAME {column}", partial(Has, "columns", "contains"), PREFERRED),
    Rule("possession", "{a column [named|called]} ANY_NAME", partial(Has, "columns", "contains"), PREFERRED),
    Rule("gap", "AUXILIARY named {(stored|saved|persisted|kept) (in|to)}", partial(relate, "mapped_by")),
    Rule("core", f"{_MIGRATION} {_ADDS} named", partial(request_for, ADDING), 2 * PREFERRED),
    Rule("core", f"{_MIGRATION} {_ADDS} {{the}}? ANY_NAME {{column|field}}?", partial(_adding, "code"), PREFERRED),
    Rule(
        "core",
        "WHICH {tables (do|does) [the] (migration|migrations) (create|add)}",
        lambda: Request("tables", (("show", "migrations"),)),
        PREFERRED,
    ),
]
