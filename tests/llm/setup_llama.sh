#!/bin/sh
# Installs llama.cpp and converts SmolLM2-135M-Instruct for test_llama.py. Needs micromamba, uv and about 2 GB.
set -eu
root=${CODEWITNESS_TEST_LLAMA_DIR:-${TMPDIR:-/tmp}/codewitness-llama}
mkdir -p "$root"

[ -x "$root/server/bin/llama-server" ] || micromamba create -y -q -p "$root/server" -c conda-forge 'llama.cpp=*=cpu*'
if [ ! -f "$root/model.gguf" ]; then
    uv venv -q --allow-existing --no-project "$root/convert"
    uv pip install -q --python "$root/convert" gguf huggingface-hub
    "$root/convert/bin/python" "$(dirname "$0")/convert_smollm.py" "$root/weights" "$root/f16.gguf"
    "$root/server/bin/llama-quantize" "$root/f16.gguf" "$root/q8.gguf" Q8_0 >"$root/quantize.log" 2>&1
    mv "$root/q8.gguf" "$root/model.gguf"
    rm "$root/f16.gguf"
fi
echo "Ready in $root. Run: CODEWITNESS_TEST_LLAMA=1 uv run pytest -m llama"
