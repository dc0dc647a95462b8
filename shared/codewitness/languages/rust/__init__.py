from codewitness.languages.dialect import Dialect
from codewitness.languages.rust.items import RustExtractor
from codewitness.languages.rust.mending import escape_try, mend
from codewitness.languages.rust.policy import RustPolicy

DIALECTS = {"rust": Dialect("rust", "rust", RustExtractor.extract, RustPolicy, mend=mend, prepare=escape_try)}
