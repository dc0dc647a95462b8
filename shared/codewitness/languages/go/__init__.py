from codewitness.languages.dialect import Dialect
from codewitness.languages.go.policy import GoPolicy
from codewitness.languages.go.recovery import mend
from codewitness.languages.go.statements import GoExtractor

DIALECTS = {"go": Dialect("go", "go", GoExtractor.extract, GoPolicy, mend)}
