"""What holds a place in a logical form until the rest of the question, or the index, says what belongs there."""

from typing import NamedTuple

from codewitness.analyses.query.form import Condition, Form, Has

HOLE = Form(symbol="<whose>")
"""What a noun such as `callers` is of, until the question says."""
IT = Form(symbol="<it>")
THIS = Form(symbol="<this>")
"""Unlike `it`, this points only to a name before the question, since `that` inside one is seldom a pronoun."""
THOSE = Form(symbol="<those>")
ITSELF, EACH_OTHER = Form(symbol="<itself>"), Form(symbol="<each other>")
IS_INTERNAL = Has("path")
"""`internal` means private, except of what something calls or imports."""


class Pending(NamedTuple):
    """A condition that only the index can spell out. Until then it is a test of a path that no file has."""

    mark: str

    def __call__(self, words: str) -> Has:
        return Has("path", "=", f"<{self.mark}> {words}")

    def words_in(self, condition: Form | Condition) -> str:
        prefix = f"<{self.mark}> "
        value = str(condition.value) if isinstance(condition, Has) else ""
        return value.removeprefix(prefix) if value.startswith(prefix) else ""


described_as = Pending("described")
"""A noun that the graph has no label for, such as `controllers`."""
about = Pending("about")
"""What things are said to be about, as in `env vars for mail`."""
guarded_by = Pending("guarded")
"""What a route's middleware asks for, in the words of `access.access_condition`."""
description_in, topic_in, guard_in = described_as.words_in, about.words_in, guarded_by.words_in
IS_GUARDED = guarded_by("login")
IS_UNUSED = Has("path", "=", "<unused>")
"""Of functions and classes, what `dead_code` lists. Of anything else, what nothing uses."""


def in_the_role(word: str) -> Form:
    return Form(where=(described_as(word),))


def roles_of(form: Form) -> list[str]:
    return [word for word in map(description_in, form.where) if word]


def is_stand_in(part: Form | Condition) -> bool:
    return part == IS_UNUSED or any(words_in(part) for words_in in (description_in, topic_in, guard_in))
