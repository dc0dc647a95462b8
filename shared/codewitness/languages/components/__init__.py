"""Vue and Svelte components. Each is written as a script, template included, and read as TypeScript or JavaScript."""

from dataclasses import replace

from codewitness.languages import typescript
from codewitness.languages.components import svelte, vue
from codewitness.languages.components.extractor import ComponentExtractor, JavaScriptComponentExtractor

_JAVASCRIPT = replace(typescript.DIALECTS["javascript"], extract=JavaScriptComponentExtractor.extract)
_TYPESCRIPT = replace(typescript.DIALECTS["typescript"], extract=ComponentExtractor.extract)

DIALECTS = {
    "vue": replace(_JAVASCRIPT, prepare=vue.as_script),
    "vue-ts": replace(_TYPESCRIPT, prepare=vue.as_script),
    "vue-tsx": replace(_TYPESCRIPT, prepare=vue.as_script, grammar="tsx"),
    "svelte": replace(_JAVASCRIPT, prepare=svelte.as_script),
    "svelte-ts": replace(_TYPESCRIPT, prepare=svelte.as_script),
}
