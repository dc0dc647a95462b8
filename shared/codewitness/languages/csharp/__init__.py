from codewitness.languages.csharp.declarations import CSharpExtractor
from codewitness.languages.csharp.policy import CSharpPolicy
from codewitness.languages.csharp.recovery import mend, prepare
from codewitness.languages.dialect import Dialect

DIALECTS = {"csharp": Dialect("csharp", "csharp", CSharpExtractor.extract, CSharpPolicy, mend, prepare)}
