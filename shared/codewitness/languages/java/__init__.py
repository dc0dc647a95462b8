from codewitness.languages.dialect import Dialect
from codewitness.languages.java.declarations import JavaExtractor
from codewitness.languages.java.policy import JavaPolicy
from codewitness.languages.java.recovery import mend

DIALECTS = {"java": Dialect("java", "java", JavaExtractor.extract, JavaPolicy, mend)}
