"""A pretrained transformer, cut into frozen lower layers and the top ones that are fine-tuned."""

import functools
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from tarazu.arrays import Ints
from tarazu.errors import InputError
from tarazu.neural.device import DEVICE, autocast, unpadded_batches
from tarazu.neural.encoder_files import Checkpoint
from tarazu.parallel import progress

type Tokens = list[tuple[int, ...]]

CACHE_BYTES = 2 << 30  # about 11,000 articles of 128 tokens, for a model of BERT's size

_DATA_ONLY = {"local_files_only": True, "trust_remote_code": False}


class Backbone:
    """The tokenizer and the frozen layers, which all the fits of one process share.

    Args:
        layers: How many are fine-tuned, from the top. "all" leaves only the word embeddings frozen.
        max_tokens: Read from the start of a text, the tokenizer's own marks included.
    """

    def __init__(
        self, checkpoint: Checkpoint, layers: int | str, max_tokens: int, bfloat16: bool
    ) -> None:
        with checkpoint.loading() as folder:
            tokenizer = AutoTokenizer.from_pretrained(folder, **_DATA_ONLY)
            if len(tokenizer) <= len(tokenizer.all_special_ids):  # it would read every word alike
                raise ValueError("its tokenizer's files are missing.")
            self.model = _pretrained(folder)
        # RoBERTa and MPNet number their positions from just past the padding id.
        padding = getattr(getattr(self.model, "embeddings", None), "padding_idx", None)
        skipped = 0 if padding is None else padding + 1
        positions = getattr(self.model.config, "max_position_embeddings", np.inf) - skipped
        least = tokenizer.num_special_tokens_to_add() + 1
        if not least <= max_tokens <= positions:
            raise InputError(
                f"max_tokens must be from {least} to {positions} for '{checkpoint.name}'."
            )
        self._encode = functools.partial(tokenizer.encode, truncation=True, max_length=max_tokens)
        self._encode(".")  # the tokenizer sets itself up on first use, and not thread-safely
        self.padding_id, self.bfloat16 = tokenizer.pad_token_id or 0, bfloat16
        depth = self.model.config.num_hidden_layers
        self.n_frozen = max(depth - layers, 0) if isinstance(layers, int) else 0
        self._cache: dict[tuple[int, ...], Tensor] = {}
        if self.n_frozen and not self._cuts_cleanly():
            raise InputError(
                f"The layers of '{checkpoint.name}' cannot be run apart. Set layers to all."
            )

    def tokens(self, texts: list[str]) -> Tokens:
        """Each text's token ids."""
        return [tuple(self._encode(text) or [self.padding_id]) for text in texts]

    def top(self) -> nn.Module:
        """A copy of the layers to fine-tune, with their pretrained weights."""
        top = _shallow_copy(self.model)
        if self.n_frozen:
            top.embeddings = _PassThrough()
            del _layers_of(top)[: self.n_frozen]
        # In a cut model only the layers learn, since the frozen ones also use its other weights.
        learners = _layers_of(top) if self.n_frozen else top
        words = {id(weight) for weight in self.model.get_input_embeddings().parameters()}
        for module in learners.modules():
            for name, weight in list(module.named_parameters(recurse=False)):
                if id(weight) not in words:
                    setattr(module, name, nn.Parameter(weight.clone()))
        return top

    def cache_activations(self, rows: Tokens) -> None:
        """Keep the frozen layers' activations for as many of `rows` as CACHE_BYTES has room for."""
        new = [row for row in dict.fromkeys(rows) if row not in self._cache and self.n_frozen]
        room = CACHE_BYTES // (2 * self.model.config.hidden_size) - sum(map(len, self._cache))
        new = new[: np.searchsorted(np.cumsum(self.lengths(new)), room, side="right")]
        self._cache.update(zip(new, self._activations(new, "Reading"), strict=True))

    def lengths(self, rows: Tokens) -> Ints:
        """(n,) the number of tokens in each row."""
        return np.fromiter(map(len, rows), np.int64, len(rows))

    def batch(self, rows: Tokens, chosen: Ints) -> tuple[Tensor, Tensor]:
        """What `top` reads, (n, width, d) or ids (n, width), and a mask that is off on padding."""
        rows = [rows[row] for row in chosen]
        lengths = torch.from_numpy(self.lengths(rows))
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        if not self.n_frozen:
            ids = list(map(torch.tensor, rows))
            return nn.utils.rnn.pad_sequence(ids, True, self.padding_id), mask
        new = [row for row in rows if row not in self._cache]
        fresh = dict(zip(new, self._activations(new), strict=True))
        states = [fresh[row] if row in fresh else self._cache[row] for row in rows]
        return nn.utils.rnn.pad_sequence(states, True), mask

    def _activations(self, rows: Tokens, description: str = "") -> list[Tensor]:
        """Rounded to 16 bits whether they are kept or not, so that the cache changes no result."""
        found: dict[int, Tensor] = {}
        batches = unpadded_batches(self.lengths(rows))
        with torch.no_grad(), autocast(self.bfloat16):
            for batch in progress(batches, description) if description else batches:
                states = self._lower(torch.tensor([rows[row] for row in batch], device=DEVICE))
                found.update(zip(batch, states.bfloat16().cpu(), strict=True))
        return [found[row] for row in range(len(rows))]

    def _lower(self, ids: Tensor) -> Tensor:
        try:
            self._stopping_model(input_ids=ids, attention_mask=torch.ones_like(ids))
        except _Stop as stop:
            return stop.args[0]
        raise LookupError("the model never called its layers")

    @functools.cached_property
    def _stopping_model(self) -> nn.Module:
        """Models offer no way to stop early, and some go on to normalize their last layer."""
        model = _shallow_copy(self.model)
        _layers_of(model)[self.n_frozen].register_forward_pre_hook(_stop)
        return model

    def _cuts_cleanly(self) -> bool:
        """Whether the two parts in turn give what the whole gives. ALBERT does not."""
        ids = torch.tensor(self.tokens(["."]), device=DEVICE)
        try:
            with torch.no_grad():
                parts = self.top()(inputs_embeds=self._lower(ids))[0]
                return torch.allclose(parts, self.model(input_ids=ids)[0], atol=1e-3)
        except (LookupError, TypeError, ValueError, AttributeError, RuntimeError):
            return False


def _pretrained(folder: Any) -> Any:
    before = logging.get_verbosity()
    logging.set_verbosity_error()  # or it lists the language-model head, which nothing here needs
    try:
        model, report = AutoModel.from_pretrained(
            folder, use_safetensors=True, dtype="float32", output_loading_info=True, **_DATA_ONLY
        )
    finally:
        logging.set_verbosity(before)
    if model.config.is_encoder_decoder:
        raise ValueError("it has a decoder. Choose an encoder such as BERT or XLM-R.")
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):
        raise ValueError(f"its weights lack {missing[0]}.")
    model.pooler = None
    return model.requires_grad_(False).eval().to(DEVICE)


def _shallow_copy(model: nn.Module) -> Any:
    """A copy of the modules that shares their weights."""
    return deepcopy(model, {id(weight): weight for weight in model.parameters()})


def _layers_of(model: Any) -> nn.ModuleList:
    return [module for module in model.modules() if isinstance(module, nn.ModuleList)][0]  # noqa: RUF015


class _PassThrough(nn.Module):
    """Stands in for the embeddings, whose arguments most models name and DistilBERT does not."""

    def forward(self, _: Any = None, inputs_embeds: Tensor = None, *__: Any, **___: Any) -> Tensor:
        return inputs_embeds


class _Stop(Exception):
    """Carries a layer's input out of the model."""


def _stop(_: nn.Module, inputs: tuple[Tensor, ...]) -> None:
    raise _Stop(inputs[0])
