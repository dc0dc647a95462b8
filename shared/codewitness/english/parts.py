"""What the parts of a question stand for, before they are one logical form."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from codewitness.analyses.query.form import ANYTHING, Condition, Depth, Form, Is, Order, Per, Times


class Reach(Struct, frozen=True):
    """How far to follow a relation. `beyond` leaves out what lies within that many steps."""

    depth: Depth
    beyond: int = 0
    in_calls: bool = False
    """Whether the steps were counted as calls, as in `within 2 calls`."""
    is_implied: bool = False
    """`upstream` means at any depth only if no depth is given."""
    is_of_kin: bool = False
    """`and their subclasses` deepens inheritance, and nothing else."""


class Limit(Struct, frozen=True):
    number: int


class Joined(Struct, frozen=True):
    """Coordinated objects. A bare `and` means all of them after a verb, and any of them after `of` or `in`."""

    by: Literal["and", "both", "or", "not"]
    items: tuple[Objects, ...]


class Counted(Struct, frozen=True):
    """An object with a number, as in `more than 3 functions`."""

    times: Times
    form: Form


class Every(Struct, frozen=True):
    """`all the methods of X`: each one of them after a verb, and any of them after `of` or `in`."""

    form: Form


class Grouping(Struct, frozen=True):
    """`per file`."""

    per: Per


class MostOf(Struct, frozen=True):
    """`(which folder has) the most tests`."""

    form: Form


Objects = Form | Joined | Counted | Every


class Owner(Struct, frozen=True):
    """`of X`: whose callers, or whose methods."""

    objects: Objects
    may_be_place: bool = True


class Noun(Struct, frozen=True):
    form: Form
    is_plural: bool = True
    has_determiner: bool = False


class Claim(Struct, frozen=True):
    """A question whose answer is yes or no."""

    subject: Form
    conditions: tuple[Condition, ...]

    @property
    def form(self) -> Form:
        return Form(where=(Is(self.subject), *self.conditions))


class Request(Struct, frozen=True):
    """A call of an analysis that is no logical form. A name among its arguments is still a `Form`."""

    analysis: str
    arguments: tuple[tuple[str, Form | str | int], ...] = ()
    form: Form = ANYTHING
    """What its rows must meet."""

    @property
    def names(self) -> list[Form]:
        return [value for _, value in self.arguments if isinstance(value, Form)]


Asked = Noun | Claim | Request
DIRECT, ANY_DEPTH = Reach(1), Reach("any")
Remark = Literal["nothing", "with inherited", "only inherited", "itself too", "count"]
"""What changes the result and is no condition. `nothing` is for words that change nothing."""
Modifier = Condition | Reach | Order | Limit | Grouping | MostOf | Owner | Remark | tuple["Modifier", ...]
