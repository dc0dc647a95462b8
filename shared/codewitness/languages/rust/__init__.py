from codewitness.languages.dialect import Dialect
from codewitness.languages.rust.items import RustExtractor
from codewitness.languages.rust.policy import RustPolicy
from codewitness.languages.rust.recovery import escape_try, mend

DIALECTS = {"rust": Dialect("rust", "rust", RustExtractor.extract, RustPolicy, mend=mend, prepare=escape_try)}
