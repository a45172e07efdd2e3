"""Writes the rows that the engine has chosen, in the form that their Parquet input had."""

import contextlib
import os
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from pyarrow import types

from ._parquet_form import Form, named_index, with_leaves
from ._parquet_input import Batch, Input, names_in

# An output's row groups end where the input's did, and otherwise at this size.
_MOST_GROUP_BYTES = 32 << 20
_REWRITTEN = 2  # of enum row_fate in engine/caller.h


def _with_texts(array: pa.Array, names: list[str], mask: pa.Array, texts: pa.Array) -> pa.Array:
    if not names:
        plain = pc.replace_with_mask(array.cast(pa.large_binary()), mask, texts)
        is_encoded = types.is_dictionary(array.type)
        return plain.cast(array.type.value_type if is_encoded else array.type).cast(array.type)
    members = [array.field(number) for number in range(array.type.num_fields)]
    number = array.type.get_field_index(names[0])
    members[number] = _with_texts(members[number], names[1:], mask, texts)
    return pa.StructArray.from_arrays(members, fields=list(array.type), mask=array.is_null())


def _without_view(leaf: pa.DataType) -> pa.DataType:
    """pyarrow cannot filter views of strings."""
    return pa.large_binary() if types.is_string_view(leaf) or types.is_binary_view(leaf) else leaf


def _decoded(leaf: pa.DataType) -> pa.DataType:
    """The values of an ordered dictionary are a scale, and all stay."""
    return leaf.value_type if types.is_dictionary(leaf) and not leaf.ordered else leaf


def _without_unused_values(field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Or the file's dictionaries would have the dropped rows' values."""
    decoded = with_leaves(field, _decoded)
    if decoded == field:
        return column
    if not types.is_dictionary(field.type):
        return column.cast(decoded.type).cast(field.type)
    # These are the categories of pandas, which keep their order.
    whole = column.combine_chunks()
    used = pc.unique(whole.indices).drop_null().sort()
    indices = pc.index_in(whole.indices, used).cast(whole.type.index_type)
    return pa.chunked_array([pa.DictionaryArray.from_arrays(indices, whole.dictionary.take(used))])


class _Choice:
    """The fates of one input's rows, which come in other pieces than the rows do."""

    def __init__(self, source: Input, schema: pa.Schema) -> None:
        self.source = source
        self._schema = schema
        file = source.open()
        self._batches = source.batches(file)
        self._index = named_index(file)
        self._schema_to_filter = pa.schema(with_leaves(field, _without_view) for field in schema)
        self._fates_to_come: int = file.metadata.num_rows
        self._batch: Batch | None = None
        self._fates = bytearray()
        self._field: list[str] = []
        self._texts = pa.chunked_array([], pa.large_binary())

    @property
    def is_complete(self) -> bool:
        return self._fates_to_come == 0

    def add(self, fates: bytes, field: bytes, offsets: bytes, texts: bytes) -> None:
        self._fates_to_come -= len(fates)
        self._fates += fates
        self._field = names_in(field)
        if texts:
            buffers = [None, pa.py_buffer(offsets), pa.py_buffer(texts)]
            more = pa.Array.from_buffers(pa.large_binary(), len(offsets) // 8 - 1, buffers)
            self._texts = pa.chunked_array([*self._texts.chunks, more])

    def _rewrite(self, rows: pa.RecordBatch, fates: pa.Array, count: int) -> pa.RecordBatch:
        texts, self._texts = self._texts[:count].combine_chunks(), self._texts[count:]
        try:
            mask = pc.equal(fates, _REWRITTEN)
            struct = _with_texts(rows.to_struct_array(), self._field, mask, texts)
        except (AttributeError, pa.ArrowNotImplementedError):
            raise ValueError(
                f"{self.source.path}: --paragraphs needs a string that is a column or in a struct"
            ) from None
        return pa.RecordBatch.from_arrays(struct.flatten(), schema=rows.schema)

    def _apply(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        own = bytes(self._fates[: len(rows)])
        del self._fates[: len(rows)]
        fates = pa.Array.from_buffers(pa.uint8(), len(own), [None, pa.py_buffer(own)])
        rows = rows[: len(own)]
        if self._index:
            index, self._index = self._index[: len(own)], self._index[len(own) :]
            column = pa.arange(index.start, index.stop, index.step)
            rows = pa.RecordBatch.from_arrays([*rows.columns, column], schema=self._schema)
        if rows.schema != self._schema:
            rows = rows.cast(self._schema)
        if rewritten := own.count(_REWRITTEN):
            rows = self._rewrite(rows, fates, rewritten)
        if 0 not in own:
            return rows
        if self._schema_to_filter == rows.schema:
            return rows.filter(fates.cast(pa.bool_()))
        return rows.cast(self._schema_to_filter).filter(fates.cast(pa.bool_())).cast(rows.schema)

    def take(self, has_ended: bool) -> Generator[Batch, None, None]:
        """A run with a limit may end inside a batch."""
        while self._fates:
            batch = self._batch = self._batch or next(self._batches, None)
            if not batch:
                raise ValueError(f"{self.source.path}: had more rows when it was first read")
            if len(self._fates) < len(batch.rows) and not has_ended:
                return
            self._batch = None
            yield batch._replace(rows=self._apply(batch.rows))


class Writer:
    def __init__(
        self, descriptor: int, inputs: dict[bytes, Input], form: Form, uses_threads: bool
    ) -> None:
        self._inputs = inputs
        self._schema = form.schema
        self._choice: _Choice | None = None
        self._group: list[pa.RecordBatch] = []
        self._group_bytes = 0
        self._thread = ThreadPoolExecutor(1) if uses_threads else None
        self._writing: Future[None] | None = None
        self._file = os.fdopen(os.dup(descriptor), "wb")
        self._writer = pq.ParquetWriter(self._file, self._schema, **form.options)
        self._writer.add_key_value_metadata(form.metadata)

    def _await_writing(self) -> None:
        if self._writing:
            self._writing.result()

    def _end_group(self) -> None:
        table = pa.Table.from_batches(self._group, self._schema)
        self._group, self._group_bytes = [], 0
        if not len(table):
            return
        columns = map(_without_unused_values, self._schema, table.columns)
        table = pa.table(list(columns), schema=self._schema)
        self._await_writing()
        if self._thread:
            self._writing = self._thread.submit(self._writer.write_table, table, len(table))
        else:
            self._writer.write_table(table, len(table))

    def _take_from(self, choice: _Choice, has_ended: bool) -> None:
        for batch in choice.take(has_ended):
            self._group.append(batch.rows)
            self._group_bytes += batch.rows.get_total_buffer_size()
            if batch.ends_group or self._group_bytes >= _MOST_GROUP_BYTES:
                self._end_group()

    def _end_input(self) -> None:
        if self._choice:
            self._take_from(self._choice, has_ended=True)
            self._choice.source.require_unchanged()
        self._choice = None

    def write(self, path: bytes, fates: bytes, field: bytes, offsets: bytes, texts: bytes) -> None:
        source = self._inputs[path]
        if self._choice and (self._choice.source is not source or self._choice.is_complete):
            self._end_input()
        self._choice = self._choice or _Choice(source, self._schema)
        self._choice.add(fates, field, offsets, texts)
        self._take_from(self._choice, has_ended=False)

    def finish(self) -> None:
        self._end_input()
        self._end_group()
        self._await_writing()
        self._writer.close()
        self._file.flush()

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown()
        # An output that was not finished is discarded, and its failure has been reported.
        with contextlib.suppress(OSError, pa.ArrowException), self._file:
            self._writer.close()
