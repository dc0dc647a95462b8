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
    """The names of the projects that it may use today. None means every project."""
    project_ids: tuple[str, ...] | None = None
    """The identities of its projects, deleted ones too. Left out, they are those of the first projects of the names."""

    def __post_init__(self) -> None:
        if self.project_ids is None:
            msgspec.structs.force_setattr(self, "project_ids", self.projects)

    def sees_project(self, name: str) -> bool:
        return self.projects is None or name in self.projects

    def sees_record(self, owner: str, project_ids: Iterable[str]) -> bool:
        """A record that names no project, such as a key change, is hidden from others' limited keys."""
        ids = list(project_ids)
        if not self.covers(ids):
            return False
        return owner == self.id or (self.role != "member" and (bool(ids) or self.projects is None))

    def covers(self, project_ids: Iterable[str]) -> bool:
        return self.project_ids is None or set(project_ids) <= set(self.project_ids)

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
