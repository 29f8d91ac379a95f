"""The part of llama.cpp's C interface that edged uses."""

import ctypes
import functools
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import llama_cpp as c
import numpy as np
from numpy.typing import NDArray

from edged.core.errors import ModelError

Floats: TypeAlias = NDArray[np.float32]

BATCH = 256
MAX_SEQUENCES = 64
FLASH_ATTENTION = False

MAX_OUTPUTS = 32

_ERROR_LEVEL = 4
_errors: deque[str] = deque(maxlen=3)


@c.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_errors(level: int, text: bytes, _user: object) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text.decode(errors="replace").strip())


@functools.cache
def _start() -> None:
    """A build for several processors has a library for each, of which ggml loads the best.

    It is told where they are, or it would run any that it found in the working directory.
    """
    c.llama_log_set(_keep_errors, ctypes.c_void_p())
    folder = Path(c.llama_cpp._lib._name).parent
    if any(folder.glob("libggml-cpu-*.so")):
        c.llama_cpp._lib.ggml_backend_load_all_from_path(bytes(folder))
    c.llama_backend_init()


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


def common_prefix_length(one: Sequence[int], other: Sequence[int]) -> int:
    """How many tokens two sequences begin with in common."""
    differ = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differ, min(len(one), len(other)))


class Input(NamedTuple):
    token: int
    position: int
    sequence: int = 0
    wanted: bool = False
    """Whether to compute the logits that follow this token."""


class Llama:
    """A model and one context for it. It lives as long as its process."""

    def __init__(self, path: Path, *, threads: int, context: int, embeddings: bool = False):
        _start()
        _errors.clear()
        loading = c.llama_model_default_params()
        # llama.cpp repacks the weights for this CPU, so a mapped file would be in memory twice.
        loading.load_mode = c.LLAMA_LOAD_MODE_NONE
        model = c.llama_model_load_from_file(bytes(path), loading)
        if not model:
            cause = (
                _errors[0].rpartition("error loading model: ")[2] if _errors else "no reason given"
            )
            raise ModelError(f"cannot load {path} ({cause}); copy or pull it again")
        self.context = min(context, c.llama_model_n_ctx_train(model))
        params = c.llama_context_default_params()
        params.n_ctx = self.context
        params.n_batch = params.n_ubatch = self.context if embeddings else BATCH
        params.n_threads = params.n_threads_batch = threads
        params.n_seq_max = MAX_SEQUENCES if embeddings else 1
        params.n_outputs_max = 0 if embeddings else MAX_OUTPUTS
        params.kv_unified = True
        params.embeddings = embeddings
        params.flash_attn_type = int(FLASH_ATTENTION)
        ctx, vocab = c.llama_init_from_model(model, params), c.llama_model_get_vocab(model)
        if not ctx or not vocab:
            raise ModelError(f"llama.cpp cannot run {path}: {'; '.join(_errors)}")
        self._model, self._ctx, self.vocab = model, ctx, vocab
        self._memory = c.llama_get_memory(ctx)
        self._batch = c.llama_batch_init(params.n_batch, 0, 1)
        self._piece = ctypes.create_string_buffer(256)
        self.vocab_size: int = c.llama_vocab_n_tokens(vocab)
        self.identity = (c.__version__, str(path), path.stat().st_size, path.stat().st_mtime_ns)
        """A cache key, which changes when the model file or llama.cpp does."""
        self.passes = 0
        self._adapters: dict[Path, Any] = {}

    @property
    def source(self) -> str:
        """Where the file says that its weights came from."""
        text = ctypes.create_string_buffer(256)
        c.llama_model_meta_val_str(self._model, b"general.source.url", text, len(text))
        return text.value.decode(errors="replace")

    def adapt(self, path: Path | None) -> None:
        """Read all further tokens with this LoRA adapter, or with none."""
        if path and path not in self._adapters:
            if not (loaded := c.llama_adapter_lora_init(self._model, bytes(path))):
                raise ModelError(f"cannot load {path} ({'; '.join(_errors)}); install edged again")
            self._adapters[path] = loaded
        chosen = [self._adapters[path]] if path else []
        adapters = (c.llama_adapter_lora_p_ctypes * 1)(*chosen)
        c.llama_set_adapters_lora(self._ctx, adapters, len(chosen), (ctypes.c_float * 1)(1))

    @property
    def chat_template(self) -> str | None:
        template = c.llama_model_chat_template(self._model, None)
        return template.decode() if template else None

    def tokenize(self, text: str, *, markup: bool = False, whole: bool = False) -> list[int]:
        """Control tokens are recognised only in `markup`. A `whole` text gets the model's BOS."""
        data = text.encode(errors="replace")
        tokens = (c.llama_token * (len(data) + 8))()
        count = c.llama_tokenize(self.vocab, data, len(data), tokens, len(tokens), whole, markup)
        return tokens[:count]

    def continuation(self, text: str) -> list[int]:
        """Text that follows other text, without the space that some tokenizers put in front."""
        tokens = self.tokenize(text)
        if tokens and self.piece(tokens[0]).startswith(b" ") and not text.startswith(" "):
            tokens = self.tokenize("\n" + text)[len(self.tokenize("\n")) :]
        return [part for token in tokens for part in self._as_text(token)]

    def _as_text(self, token: int) -> list[int]:
        """Split a tag such as `<tool_call>`, which llama.cpp makes one token even in plain text."""
        if c.llama_vocab_get_attr(self.vocab, token) & c.LLAMA_TOKEN_ATTR_USER_DEFINED:
            tag = self.piece(token).decode(errors="replace")
            if tag.startswith("<"):
                return self.tokenize(tag[:1]) + self.tokenize(tag[1:])
        return [token]

    def piece(self, token: int) -> bytes:
        length = c.llama_token_to_piece(self.vocab, token, self._piece, len(self._piece), 0, True)
        return self._piece.raw[:length]

    def shorten(self, text: str, tokens: int) -> str:
        """Keep the beginning and the end, where a report has its subject and its cause."""
        whole, half = self.tokenize(text), tokens // 2 - 8
        if len(whole) < tokens:
            return text
        return " ... ".join(
            b"".join(map(self.piece, part)).decode(errors="ignore")
            for part in (whole[:half], whole[-half:])
        )

    def extend(self, tokens: Sequence[int], position: int, wanted: int = 0) -> list[Floats]:
        """Add tokens to the sequence, and return the logits after each of the last `wanted`."""
        inputs = [
            Input(token, position + at, 0, at >= len(tokens) - wanted)
            for at, token in enumerate(tokens)
        ]
        rows = []
        for start in range(0, len(inputs), BATCH):
            self._run(batch := inputs[start : start + BATCH])
            found = (
                c.llama_get_logits_ith(self._ctx, at) for at, one in enumerate(batch) if one.wanted
            )
            rows += [np.ctypeslib.as_array(one, (self.vocab_size,)).copy() for one in found]
        return rows

    def states(self, tokens: Sequence[int], position: int) -> Floats:
        """Add tokens to the sequence, and return the last hidden state at each."""
        inputs = [Input(token, position + at, 0, True) for at, token in enumerate(tokens)]
        width, rows = c.llama_model_n_embd(self._model), []
        c.llama_set_embeddings(self._ctx, True)
        try:
            for start in range(0, len(inputs), MAX_OUTPUTS):
                self._run(batch := inputs[start : start + MAX_OUTPUTS])
                pointers = (c.llama_get_embeddings_ith(self._ctx, at) for at in range(len(batch)))
                rows += [np.ctypeslib.as_array(one, (width,)).copy() for one in pointers]
        finally:
            c.llama_set_embeddings(self._ctx, False)
        return np.stack(rows)

    def embed(self, texts: Sequence[Sequence[int]]) -> Floats:
        """One vector for each list of tokens. Together they must fit the context."""
        self.clear()
        self._run(
            [
                Input(token, at, row, True)
                for row, text in enumerate(texts)
                for at, token in enumerate(text)
            ]
        )
        width = c.llama_model_n_embd(self._model)
        rows = [c.llama_get_embeddings_seq(self._ctx, row) for row in range(len(texts))]
        if not all(rows):
            raise ModelError(
                "the embedding model does not pool its output, so it gives no sentence vectors"
            )
        return np.stack([np.ctypeslib.as_array(row, (width,)) for row in rows])

    def cut(self, position: int) -> bool:
        """Forget the sequence from `position` on. A recurrent model may refuse."""
        return bool(c.llama_memory_seq_rm(self._memory, 0, position, -1))

    def clear(self) -> None:
        if self._memory:
            c.llama_memory_clear(self._memory, False)

    def save(self) -> NDArray[np.uint8]:
        state = np.empty(c.llama_state_seq_get_size(self._ctx, 0), np.uint8)
        c.llama_state_seq_get_data(self._ctx, np.ctypeslib.as_ctypes(state), len(state), 0)
        return state

    def restore(self, state: NDArray[np.uint8]) -> bool:
        self.clear()
        return bool(
            c.llama_state_seq_set_data(self._ctx, np.ctypeslib.as_ctypes(state), len(state), 0)
        )

    def _run(self, inputs: Sequence[Input]) -> None:
        batch = self._batch
        batch.n_tokens = len(inputs)
        for index, one in enumerate(inputs):
            batch.token[index], batch.pos[index], batch.logits[index] = (
                one.token,
                one.position,
                one.wanted,
            )
            batch.n_seq_id[index], batch.seq_id[index][0] = 1, one.sequence
        self.passes += 1
        if status := c.llama_decode(self._ctx, batch):
            raise ModelError(
                f"llama.cpp could not evaluate the prompt (status {status}); raise model.context"
            )
