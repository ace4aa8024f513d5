"""Sampling from a transformers model, many requests at a time.

`generate` in transformers keeps computing a whole batch until its longest reply ends, and draws
every row from one random stream. Here a finished row leaves the batch at once, and each row has
its own seed.
"""

import sys
import threading
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Any

import torch
import transformers

from ingest.providers.attention_cache import new_cache
from ingest.providers.base import Reply, Request, SetupError
from ingest.study.model_settings import Model
from ingest.study.suggestions import suggest

_PARAMS = ("temperature", "top_p", "top_k", "min_p", "seed", "stop")


class LocalModel:
    def __init__(self, model: Model, stopping: threading.Event) -> None:
        self._model = model
        self._stopping = stopping
        self._warpers = self._make_warpers(model.params)
        stop: Any = model.params.get("stop", [])
        self._stops: list[str] = [stop] if isinstance(stop, str) else stop
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        # Without hardware for it, a CPU is several times slower in 16 bits than in 32.
        is_half_fast = self._device == "cuda" or torch.cpu._is_avx512_bf16_supported()
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            source = {"pretrained_model_name_or_path": model.model, "revision": model.revision}
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
            self._network = transformers.AutoModelForCausalLM.from_pretrained(
                **source, dtype="auto" if is_half_fast else torch.float32
            ).to(self._device)
        except (OSError, ValueError) as error:
            raise SetupError(
                model,
                f"the model could not be loaded: {error}",
                fix="check `model` and `revision`, and that huggingface.co can be reached.",
            ) from error
        if model.prompt_format is None and not self._tokenizer.chat_template:
            raise SetupError(
                model,
                "this is a base model, with no chat template.",
                fix='give it a `prompt_format`, such as "{prompt}".',
            )
        for module in self._network.modules():
            if isinstance(module, torch.nn.Linear):
                module.register_forward_pre_hook(self._raise_if_stopping)
                if not is_half_fast and torch.backends.mkldnn.is_available():
                    module.forward = partial(_one_dnn_linear, module)
        config = self._network.config.get_text_config()
        self.context_tokens: int = model.context_tokens or config.max_position_embeddings
        # Padding in the middle of a prompt would take up room in a window of attention.
        self._sees_all = not any(
            getattr(config, key, 0) for key in ("sliding_window", "window_size")
        )
        ends = self._network.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    def tokens_of(self, request: Request) -> list[int]:
        if text := request.plain_prompt:
            return list(self._tokenizer(text).input_ids)
        chat = self._tokenizer.apply_chat_template(request.messages, add_generation_prompt=True)
        return list(chat["input_ids"])

    def generate(
        self, batch: list[tuple[Request, list[int]]], deliver: Callable[[int, Reply], None]
    ) -> None:
        """Call `deliver` with each request's place in the batch and its reply, as each one ends."""
        draws = [torch.Generator().manual_seed(request.seed) for request, _ in batch]
        written: list[list[int]] = [[] for _ in batch]
        rows = list(range(len(batch)))
        with torch.inference_mode():
            logits, cache, mask = self._read([tokens for _, tokens in batch])
            while True:
                for row, token in zip(
                    rows, self._choose(logits, [draws[r] for r in rows]), strict=True
                ):
                    written[row].append(token)
                replies = [self._finished(*batch[row], written[row]) for row in rows]
                for row, reply in zip(rows, replies, strict=True):
                    if reply:
                        deliver(row, reply)
                going = [place for place, reply in enumerate(replies) if reply is None]
                if not going:
                    return
                if len(going) < len(rows):
                    # The last rows fill the gaps, so that the others stay where they are.
                    spare = iter(going[::-1])
                    going = [p if replies[p] is None else next(spare) for p in range(len(going))]
                    rows, mask = [rows[place] for place in going], mask[going]
                    cache.batch_select_indices(torch.tensor(going, device=self._device))
                mask = torch.nn.functional.pad(mask, (0, 1), value=1)
                logits, cache = self._step([written[row][-1:] for row in rows], mask, cache)

    def _raise_if_stopping(self, *_: object) -> None:
        """Called before each layer, because one step of a batch can take minutes on a CPU."""
        if self._stopping.is_set():
            raise InterruptedError

    def _read(self, prompts: list[list[int]]) -> tuple[Any, Any, Any]:
        """Read each distinct prompt once, and their common opening once for all of them."""
        distinct = list(dict.fromkeys(map(tuple, prompts)))
        columns = zip(*(each[:-1] for each in distinct), strict=False)
        shared = len(list(takewhile(lambda each: len(set(each)) == 1, columns))) * self._sees_all
        cache = new_cache(self._network.config)
        if shared:
            whole = torch.ones(1, shared, dtype=torch.long, device=self._device)
            _, cache = self._step([list(distinct[0][:shared])], whole, cache)
            cache.batch_select_indices(whole.new_zeros(len(distinct)))
        gaps = [[0] * (max(map(len, distinct)) - len(each)) for each in distinct]
        rests = [gap + list(each[shared:]) for gap, each in zip(gaps, distinct, strict=True)]
        flags = [[1] * shared + gap + [1] * (len(rests[0]) - len(gap)) for gap in gaps]
        mask = torch.tensor(flags, device=self._device)
        logits, cache = self._step(rests, mask, cache)
        copies = torch.tensor(
            [distinct.index(tuple(each)) for each in prompts], device=self._device
        )
        cache.batch_select_indices(copies)
        return logits[copies], cache, mask[copies]

    def _step(self, tokens: list[list[int]], mask: Any, cache: Any) -> tuple[Any, Any]:
        output = self._network(
            input_ids=torch.tensor(tokens, device=self._device),
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, -len(tokens[0]) :],
            cache=cache,
            use_cache=True,
            logits_to_keep=1,
        )
        return output.logits[:, -1].float(), output.cache

    def _choose(self, logits: Any, draws: list[Any]) -> list[int]:
        if self._model.params.get("temperature") == 0:
            return list(logits.argmax(1).tolist())
        cumulative = self._warpers(None, logits).softmax(1).double().cumsum(1)
        uniform = torch.stack([torch.rand(1, generator=draw, dtype=torch.double) for draw in draws])
        chosen = torch.searchsorted(
            cumulative, uniform.to(self._device) * cumulative[:, -1:], right=True
        )
        return list(chosen[:, 0].tolist())

    def _finished(self, request: Request, prompt: list[int], written: list[int]) -> Reply | None:
        room = min(self._model.max_tokens, self.context_tokens - len(prompt))
        has_ended = written[-1] in self._ends
        if not (has_ended or self._stops or len(written) >= room):
            return None
        text = self._tokenizer.decode(written, skip_special_tokens=True)
        stops = [text.index(stop) for stop in self._stops if stop in text]
        if not (has_ended or stops or len(written) >= room):
            return None
        sent: dict[str, Any] = (
            {"prompt": request.plain_prompt}
            if request.plain_prompt
            else {"messages": request.messages}
        )
        settings = {"max_tokens": room, **self._model.params, "seed": request.seed}
        commit = getattr(self._network.config, "_commit_hash", None)
        return Reply(
            {"model": self._model.model, **sent, **settings},
            text[: min(stops, default=None)],
            "stop" if has_ended or stops else "length",
            f"{self._model.model}@{commit}" if commit else self._model.model,
            len(prompt),
            len(written),
        )

    def _make_warpers(self, params: dict[str, Any]) -> Any:
        for name in params.keys() - set(_PARAMS):
            raise SetupError(
                self._model,
                f"the huggingface provider has no parameter `{name}`.",
                fix=suggest(name, _PARAMS),
            )
        kinds = {
            "temperature": lambda value: transformers.TemperatureLogitsWarper(float(value)),
            "top_k": transformers.TopKLogitsWarper,
            "top_p": transformers.TopPLogitsWarper,
            "min_p": transformers.MinPLogitsWarper,
        }
        try:
            warpers = [make(params[name]) for name, make in kinds.items() if params.get(name)]
        except (ValueError, TypeError) as error:
            raise SetupError(self._model, str(error), fix="correct `params`.") from error
        return transformers.LogitsProcessorList(warpers)


def _one_dnn_linear(layer: Any, inputs: Any) -> Any:
    """For the few rows of one step, oneDNN is two to three times as fast as torch's default."""
    return torch.ops.mkldnn._linear_pointwise(inputs, layer.weight, layer.bias, "none", [], "")
