"""The engine's Parquet library, on pyarrow. python/native/parquet.c makes the calls."""

import os

import pyarrow as pa  # type: ignore[import-untyped]

from ._parquet_form import form_for
from ._parquet_input import Input, Reader
from ._parquet_output import Writer

_OLDEST_PYARROW = 23  # the first that can write a time of day as local


class Library:
    def __init__(self, uses_threads: bool, vets_inputs: bool) -> None:
        """`vets_inputs` refuses an input that cannot be written as soon as it is read."""
        if pa.cpp_version_info.major < _OLDEST_PYARROW:
            raise ImportError(
                f"Parquet needs pyarrow {_OLDEST_PYARROW} or later: pip install --upgrade pyarrow"
            )
        self._uses_threads, self._vets_inputs = uses_threads, vets_inputs
        self._inputs: dict[bytes, Input] = {}

    def _input(self, path: bytes) -> Input:
        if path not in self._inputs:
            self._inputs[path] = Input(os.fsdecode(path), self._uses_threads)
        return self._inputs[path]

    def open_reader(self, path: bytes, fields: list[tuple[bytes, int]]) -> Reader:
        if self._vets_inputs:
            form_for([self._input(path)])
        return Reader(self._input(path), fields)

    def open_writer(self, descriptor: int, paths: list[bytes]) -> Writer:
        inputs = {path: self._input(path) for path in paths}
        form = form_for(list(inputs.values()))
        return Writer(descriptor, inputs, form, self._uses_threads)
