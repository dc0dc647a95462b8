"""Ten languages on one extractor. Each has a query in `queries/`, a `Syntax`, and a policy for its differences."""

from functools import partial

from codewitness.languages.dialect import Dialect
from codewitness.languages.shallow import c_family, policies
from codewitness.languages.shallow.extractor import extract
from codewitness.languages.shallow.mending import MENDERS, PREPARERS
from codewitness.languages.shallow.policy import ShallowPolicy
from codewitness.languages.shallow.syntax import SYNTAX

_POLICIES: dict[str, type[ShallowPolicy]] = {
    "c": c_family.CPolicy,
    "cpp": c_family.CPolicy,
    "csharp": policies.CSharpPolicy,
    "php": policies.PhpPolicy,
    "ruby": policies.RubyPolicy,
    "kotlin": policies.KotlinPolicy,
    "scala": policies.ScalaPolicy,
    "swift": policies.SwiftPolicy,
    "dart": policies.DartPolicy,
    "lua": policies.LuaPolicy,
}

DIALECTS = {
    name: Dialect(name, name, partial(extract, name, SYNTAX[name]), policy, MENDERS.get(name), PREPARERS.get(name))
    for name, policy in _POLICIES.items()
}
