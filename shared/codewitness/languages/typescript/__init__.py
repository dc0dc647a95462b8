from codewitness.languages.dialect import Dialect
from codewitness.languages.typescript.mending import mend
from codewitness.languages.typescript.policy import TypeScriptPolicy
from codewitness.languages.typescript.statements import TypeScriptExtractor

DIALECTS = {
    grammar: Dialect(language, grammar, TypeScriptExtractor.extract, TypeScriptPolicy, mend)
    for grammar, language in (("typescript", "typescript"), ("tsx", "typescript"), ("javascript", "javascript"))
}
