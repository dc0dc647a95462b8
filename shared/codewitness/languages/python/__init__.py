from codewitness.languages.dialect import Dialect
from codewitness.languages.python.policy import PythonPolicy
from codewitness.languages.python.recovery import mend
from codewitness.languages.python.statements import PythonExtractor

DIALECTS = {"python": Dialect("python", "python", PythonExtractor.extract, PythonPolicy, mend)}
