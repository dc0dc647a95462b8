"""Who is acting, and what they may see."""

from __future__ import annotations

import getpass
from collections.abc import Iterable
from typing import Literal

import msgspec

from codewitness.errors import Forbidden

Role = Literal["admin", "member", "auditor"]


class Caller(msgspec.Struct, frozen=True):
    """An admin manages. A member asks, and sees its own records. An auditor reads all records."""

    id: str
    role: Role = "admin"
    projects: tuple[str, ...] | None = None
    """None means every project."""

    def sees_project(self, name: str) -> bool:
        return self.projects is None or name in self.projects

    def sees_record(self, owner: str, projects: Iterable[str]) -> bool:
        """A record that names no project, such as a key change, is hidden from others' limited keys."""
        names = list(projects)
        if not all(map(self.sees_project, names)):
            return False
        return owner == self.id or (self.role != "member" and (bool(names) or self.projects is None))

    def require(self, action: str, *roles: Role) -> None:
        if self.role not in roles:
            raise Forbidden(f"A key with the role {self.role} may not {action}. Use a key of {' or '.join(roles)}.")


def local_caller() -> Caller:
    """The user of this process, who can read the stores anyway."""
    try:
        return Caller(f"local:{getpass.getuser()}")
    except (OSError, KeyError):
        return Caller("local")


SCHEDULER = Caller("scheduler")
