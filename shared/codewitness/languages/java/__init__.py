from codewitness.languages.dialect import Dialect
from codewitness.languages.java.declarations import JavaExtractor
from codewitness.languages.java.mending import mend
from codewitness.languages.java.policy import JavaPolicy

DIALECTS = {"java": Dialect("java", "java", JavaExtractor.extract, JavaPolicy, mend)}
