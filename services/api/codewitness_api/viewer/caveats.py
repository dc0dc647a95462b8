"""An answer's caveats: the gaps apart from other notes, their places linked, and their advice as links."""

from __future__ import annotations

import re
from typing import Any, NamedTuple, get_args

from markupsafe import Markup

from codewitness.analyses.impact.radius import DEFAULT_DEPTH
from codewitness.answer import Notice, Record, SnapshotName
from codewitness.graph.gaps import Cause
from codewitness.jobs.submit import ALL_PROJECTS
from codewitness_api.viewer.addresses import analysis_url, source_url
from codewitness_api.viewer.presenting import PLACE_LINK, ticks
from codewitness_api.viewer.site import pages

_GAPS = (*get_args(Cause), "unfollowed_files", "no_history", "unmatched_requests", "far_reaching", "update_failed")
_SITE = re.compile(r"(?<![^ ])([^\s`,]+):([0-9]{1,9})")
_SUMMARY_AND_PLACES = re.compile(r"((?:Rule “.*?”: )?.*?): (.*)", re.DOTALL)
_ADVICE = re.compile(r" (Pass public=true|Ask for more levels|(Ask|Review) with --all-projects).*")
"""What is said to users of the command line."""


class Caveat(NamedTuple):
    code: str
    text: Markup
    places: Markup | None = None
    advice: str = ""
    url: str | None = None


@pages.app_template_global()
def gaps_of(record: Record) -> list[Caveat]:
    return [_gap(record, each) for each in record.caveats if each.code in _GAPS]


@pages.app_template_global()
def notes_of(record: Record) -> list[Caveat]:
    return [
        Caveat(each.code, ticks(_ADVICE.sub("", each.message)), None, *_advice(record, each.code))
        for each in record.caveats
        if each.code not in _GAPS
    ]


def _gap(record: Record, gap: Notice) -> Caveat:
    found = _SUMMARY_AND_PLACES.fullmatch(gap.message)
    if found is None or gap.code == "update_failed":
        return Caveat(gap.code, ticks(gap.message))
    opening, *rest = _SITE.split(found[2])
    parts = [ticks(opening)]
    for path, line, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [_place(record, path, int(line)), ticks(following)]
    return Caveat(gap.code, ticks(found[1]), Markup("").join(parts))


def _place(record: Record, path: str, line: int) -> Markup:
    """Where an answer is of several projects, a gap's path begins with its project."""
    for home in record.snapshots:
        prefix = f"{home.project}/" if len(record.snapshots) > 1 else ""
        if path.startswith(prefix) and _has_the_gaps_lines(record, home):
            url = source_url(home.project, home.commit, path.removeprefix(prefix), [(line, line)], record.id)
            return PLACE_LINK.format(url, f"{path}:{line}")
    return Markup.escape(f"{path}:{line}")


def _has_the_gaps_lines(record: Record, home: SnapshotName) -> bool:
    """A review's gaps lie in its head, which may be another commit than the one that was indexed."""
    arguments = record.analysis.arguments if record.analysis else {}
    is_compared = "head" in arguments and arguments.get("repository", home.project) == home.project
    return not is_compared or arguments["head"] == home.commit


def _advice(record: Record, code: str) -> tuple[str, str | None]:
    """The words and the address of a link that does what a caveat advises."""
    call, projects = record.analysis, [each.project for each in record.snapshots]
    is_about_others = code in ("other_projects", "other_users")
    if call is None:
        return "Pick them in the question box, and ask again." if is_about_others else "", None
    changes: dict[str, Any] = {}
    if is_about_others:
        words, changes = "Look in all projects", {"repository": projects[0]} if call.name == "changes" else {}
        projects = [ALL_PROJECTS]
    elif code == "exports_spared":
        words, changes = "Show those too", {"public": True}
    elif code == "depth_limit" and call.name == "blast_radius":
        depth = 2 * call.arguments.get("depth", DEFAULT_DEPTH)
        words, changes = f"Follow {depth} steps", {"depth": depth}
    else:
        return "", None
    url = analysis_url(call.name, projects, **call.arguments | changes)
    return words if url else "", url
