from codewitness.languages.dialect import Dialect
from codewitness.languages.typescript.jsdoc import JavaScriptExtractor
from codewitness.languages.typescript.policy import TypeScriptPolicy
from codewitness.languages.typescript.recovery import mend
from codewitness.languages.typescript.statements import TypeScriptExtractor

DIALECTS = {
    "typescript": Dialect("typescript", "typescript", TypeScriptExtractor.extract, TypeScriptPolicy, mend),
    "tsx": Dialect("typescript", "tsx", TypeScriptExtractor.extract, TypeScriptPolicy, mend),
    "javascript": Dialect("javascript", "javascript", JavaScriptExtractor.extract, TypeScriptPolicy, mend),
}
