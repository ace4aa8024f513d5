"""An attention cache that grows in place.

The one in transformers copies all of itself for each new token. With a large batch on a CPU, that
takes longer than the model does.
"""

from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

_SPARE_TOKENS = 256


def new_cache(config: Any) -> Any:
    cache = DynamicCache(config=config)
    cache.layers = [_Layer() if type(each) is DynamicLayer else each for each in cache.layers]
    return cache


class _Layer(DynamicLayer):  # type: ignore[misc]
    """`keys` and `values` are views of the filled part of one larger buffer."""

    keys: Any
    values: Any
    _buffer: Any = None

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self.keys, self.values = keys[:, :, :0], values[:, :, :0]
        if keys.shape != values.shape:  # They cannot share a buffer.
            self.keys, self.values = super().update(keys, values)
            return self.keys, self.values
        rows, heads, filled, width = self.keys.shape
        length = filled + keys.shape[2]
        if self._buffer is None or length > self._buffer.shape[3]:
            self._buffer = keys.new_empty(2, rows, heads, length + _SPARE_TOKENS, width)
            self._buffer[0, :, :, :filled], self._buffer[1, :, :, :filled] = self.keys, self.values
        self.keys, self.values = self._buffer[:, :rows, :, :length]
        self.keys[:, :, filled:], self.values[:, :, filled:] = keys, values
        return self.keys, self.values

    def batch_select_indices(self, indices: Any) -> None:
        """Copy only the rows that move."""
        if len(indices) > len(self.keys):
            self.keys, self.values, self._buffer = self.keys[indices], self.values[indices], None
            return
        moved = (indices != torch.arange(len(indices), device=indices.device)).nonzero()[:, 0]
        for states in (self.keys, self.values):
            states[moved] = states[indices[moved]]
        self.keys, self.values = self.keys[: len(indices)], self.values[: len(indices)]
