"""Nine languages on one extractor. Each has a query in `queries/`, a `Syntax`, and a policy for its differences."""

from functools import partial

from codewitness.languages.dialect import Dialect
from codewitness.languages.shallow import c_family, language_rules
from codewitness.languages.shallow.extractor import extract
from codewitness.languages.shallow.policy import ShallowPolicy
from codewitness.languages.shallow.recovery import MENDERS, PREPARERS
from codewitness.languages.shallow.syntax import SYNTAX

_POLICIES: dict[str, type[ShallowPolicy]] = {
    "c": c_family.CPolicy,
    "cpp": c_family.CPolicy,
    "php": language_rules.PhpPolicy,
    "ruby": language_rules.RubyPolicy,
    "kotlin": language_rules.KotlinPolicy,
    "scala": language_rules.ScalaPolicy,
    "swift": language_rules.SwiftPolicy,
    "dart": language_rules.DartPolicy,
    "lua": language_rules.LuaPolicy,
}

DIALECTS = {
    name: Dialect(name, name, partial(extract, name, SYNTAX[name]), policy, MENDERS.get(name), PREPARERS.get(name))
    for name, policy in _POLICIES.items()
}
