"""Text to unit vectors, by a local ONNX model or an OpenAI-compatible endpoint. Failures are `ModelError`s."""

from __future__ import annotations

import functools
import importlib.util
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codewitness.errors import ModelError
from codewitness.runtime.openai_client import Endpoint
from codewitness.runtime.processes import usable_cores
from codewitness.settings import Settings

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128
_MAX_CHARACTERS = 8 * _MAX_TOKENS
_TEXTS_PER_REQUEST = 32
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CONNECT_SECONDS = 5


class EmbeddedWords(NamedTuple):
    """A text's words, and what each adds to the text's vector."""

    words: list[str]
    vectors: Vectors

    def weighted(self, weight_of: Callable[[str], float]) -> list[float]:
        """The text's unit vector. If no word has a weight, all count the same."""
        weights = list(map(weight_of, self.words))
        mean = np.average(self.vectors, axis=0, weights=weights if any(weights) else None, keepdims=True)
        return list(map(float, _unit(mean)[0]))


def open_embedder(settings: Settings, *, for_query: bool) -> OnnxEmbedder | EndpointEmbedder:
    """For a query someone is waiting, so nothing is downloaded and nothing is tried twice."""
    if settings.embedding_base_url:
        return EndpointEmbedder(settings, for_query=for_query)
    if importlib.util.find_spec("onnxruntime") is None:
        raise ModelError("The embedding model needs onnxruntime. Install it, or set CODEWITNESS_EMBEDDING_BASE_URL.")
    model = settings.embedding_model
    if files := _local_files(model):
        return _load_onnx(*files)
    if for_query:
        raise ModelError(f"The embedding model {model} is not on this machine yet. `codewitness index` fetches it.")
    return _load_onnx(*_download(model))


class OnnxEmbedder:
    """A sentence model whose token vectors are averaged."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        draft = Tokenizer.from_file(tokenizer)
        draft.padding, draft.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = draft.compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # One short text is too little work to share out, so each core takes texts of its own.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Vectors:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return _unit(np.stack([tokens.mean(axis=0) for tokens in pool.map(self._token_vectors, texts)]))

    def embed_words(self, text: str) -> EmbeddedWords:
        tokens = self._token_vectors(text)
        words = list(re.finditer(r"\w+", text[:_MAX_CHARACTERS]))
        if len(tokens) == 1 or not words:
            return EmbeddedWords([text], self.embed([text]))
        spans = [slice(self._tokens_in(text[: word.start()]), self._tokens_in(text[: word.end()])) for word in words]
        return EmbeddedWords([word[0] for word in words], np.stack([tokens[span].sum(axis=0) for span in spans]))

    def _tokens_in(self, beginning: str) -> int:
        """With the mark that opens a text, but not the one that closes it. The tokenizer gives no offsets."""
        return len(self._tokenizer.encode(beginning.rstrip()).ids) - 1

    def _token_vectors(self, text: str) -> Vectors:
        """Just one, from a model that averages them itself."""
        # A quantised model scales a whole batch together, so only a text on its own always gets the same vector.
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()})
        return np.atleast_2d(output[0][0])


class EndpointEmbedder:
    def __init__(self, settings: Settings, *, for_query: bool) -> None:
        self._model = settings.embedding_model
        url = settings.embedding_base_url or ""
        self._endpoint = Endpoint(url, settings.embedding_api_key, "CODEWITNESS_EMBEDDING")
        self._timeout = settings.query_timeout if for_query else settings.llm_timeout
        self._retries = 0 if for_query else settings.llm_retries

    def embed(self, texts: Sequence[str]) -> Vectors:
        import openai

        try:
            rows = self._request(texts)
            vectors = np.array(rows, dtype=np.float32)
            if vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size and np.isfinite(vectors).all():
                return _unit(vectors)
        except openai.APIStatusError as error:
            raise ModelError(
                f"The embedding server answered {error.status_code} for the model {self._model}. "
                "Check CODEWITNESS_EMBEDDING_MODEL and CODEWITNESS_EMBEDDING_API_KEY."
            ) from None
        except openai.APIConnectionError:
            raise ModelError("The embedding server did not answer. Check CODEWITNESS_EMBEDDING_BASE_URL.") from None
        except (openai.OpenAIError, AttributeError, TypeError, ValueError):
            pass
        raise ModelError(
            "The embedding server did not give a vector for each text. Check CODEWITNESS_EMBEDDING_BASE_URL."
        )

    def embed_words(self, text: str) -> EmbeddedWords:
        """A server cannot tell the words apart, so the whole text is one."""
        return EmbeddedWords([text], self.embed([text]))

    def _request(self, texts: Sequence[str]) -> list[list[float]]:
        rows: list[list[float]] = []
        with self._endpoint.client(timeout=self._timeout, retries=self._retries) as client:
            for start in range(0, len(texts), _TEXTS_PER_REQUEST):
                part = list(texts[start : start + _TEXTS_PER_REQUEST])
                reply = client.embeddings.create(model=self._model, input=part, encoding_format="float")
                rows += [item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)]
        return rows


@functools.lru_cache(maxsize=1)
def _load_onnx(tokenizer: Path, weights: Path) -> OnnxEmbedder:
    try:
        embedder = OnnxEmbedder(tokenizer, weights)
        embedder.embed(["ping"])
    except Exception as error:
        # Neither library has a base class for its errors.
        raise ModelError(f"The embedding model at {weights} cannot be run: {error}") from None
    return embedder


def _local_files(model: str) -> tuple[Path, Path] | None:
    """The tokenizer and weights of a folder, or of a model in the Hugging Face cache."""
    folder = Path(model).expanduser()
    # A relative name is never a folder, or an indexed repository could supply the model.
    if not folder.is_absolute():
        return _cached_files(model)
    if files := files_in(folder):
        return files
    raise ModelError(f"CODEWITNESS_EMBEDDING_MODEL names {folder}, which must hold {_TOKENIZER} and model.onnx.")


def files_in(folder: Path) -> tuple[Path, Path] | None:
    """The tokenizer and the weights."""
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    return (folder / _TOKENIZER, weights) if weights and (folder / _TOKENIZER).is_file() else None


def _cached_files(model: str) -> tuple[Path, Path] | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer = try_to_load_from_cache(model, _TOKENIZER)
    except ValueError:
        raise ModelError(
            f"CODEWITNESS_EMBEDDING_MODEL cannot be {model!r}: give a Hugging Face name or a folder's absolute path."
        ) from None
    return files_in(Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _download(model: str) -> tuple[Path, Path]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        # A download retries for long, so first see with one request that the hub answers.
        get_hf_file_metadata(hf_hub_url(model, _TOKENIZER), timeout=_CONNECT_SECONDS)
        tokenizer = Path(hf_hub_download(model, _TOKENIZER))
        for name in _WEIGHTS:
            with suppress(RemoteEntryNotFoundError):
                return tokenizer, Path(hf_hub_download(model, name))
        reason = "it has no ONNX file"
    except Exception as error:
        # The hub's errors, its HTTP library's and the disk's share no base class.
        reason = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
    raise ModelError(
        f"The embedding model {model} cannot be downloaded ({reason}). "
        "Index again when online, or set CODEWITNESS_EMBEDDING_MODEL to a folder that holds it."
    )


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
