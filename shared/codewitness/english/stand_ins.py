"""What holds a place in a logical form until the rest of the question, or the index, says what belongs there."""

from codewitness.analyses.query.form import Condition, Form, Has

HOLE = Form(symbol="<whose>")
"""What a noun such as `callers` is of, until the question says."""
IT = Form(symbol="<it>")
THIS = Form(symbol="<this>")
"""Unlike `it`, this points only to a name before the question: inside one, `that` is sooner no pronoun."""
THOSE = Form(symbol="<those>")
ITSELF, EACH_OTHER = Form(symbol="<itself>"), Form(symbol="<each other>")
IS_INTERNAL = Has("path")
"""`internal` means private, except of what something calls or imports."""
_GUARDED = "<guarded> "
IS_GUARDED = Has("path", "=", _GUARDED + "login")
"""Of a route, that it needs a login."""
_DESCRIBED = "<described> "


def described_as(word: str) -> Has:
    """A noun that the graph has no label for, such as `controllers`. It stands until the index bears it out."""
    return Has("path", "=", _DESCRIBED + word)


def guarded_by(check: str) -> Has:
    """What a route's middleware asks for, in the words of `access.meeting`."""
    return Has("path", "=", _GUARDED + check)


def check_in(condition: Condition) -> str | None:
    match condition:
        case Has("path", "=", str(text)) if text.startswith(_GUARDED):
            return text.removeprefix(_GUARDED)
    return None


def is_stand_in(part: Form | Condition) -> bool:
    return isinstance(part, Has) and str(part.value).startswith(("<unused>", _GUARDED, _DESCRIBED))


def description_in(condition: Condition) -> str | None:
    match condition:
        case Has("path", "=", str(text)) if text.startswith(_DESCRIBED):
            return text.removeprefix(_DESCRIBED)
    return None
