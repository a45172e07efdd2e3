"""Reads a Parquet file in batches, and picks out the fields that make its keys."""

import contextlib
import os
from collections.abc import Generator, Iterator
from typing import NamedTuple, NoReturn, TypeAlias

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from pyarrow import types

_BATCH_BYTES = 2 << 20
# A file tells only how large its values are once encoded, which is far less where they repeat.
_MOST_BATCH_ROWS = 16_384
_READ_BYTES = 1 << 20

# The wanted members of a struct. None stands for a whole value.
_Members: TypeAlias = dict[str, "_Members | None"]


def names_in(field: bytes) -> list[str]:
    return os.fsdecode(field).split("\0")[:-1]


class Batch(NamedTuple):
    rows: pa.RecordBatch
    ends_group: bool
    bytes_read: int


class Input:
    """A file that is read for its keys and then for its rows, and must not change in between."""

    def __init__(self, path: str, uses_threads: bool) -> None:
        self.path = path
        self._uses_threads = uses_threads
        self._status = self._present_status()
        self._int96_unit: str | None = None

    def _present_status(self) -> tuple[int, int, int]:
        status = os.stat(self.path)
        return status.st_size, status.st_ino, status.st_mtime_ns

    def require_unchanged(self) -> None:
        if self._present_status() != self._status:
            raise ValueError(f"{self.path}: changed while it was being read; run again")

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            self.require_unchanged()
            raise ValueError(f"{self.path}: cannot be read as Parquet: {error}".strip()) from None

    def _open_with(self, int96_unit: str) -> pq.ParquetFile:
        return pq.ParquetFile(
            pa.OSFile(os.fsencode(self.path)),
            buffer_size=_READ_BYTES,
            pre_buffer=False,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit=int96_unit,
        )

    def _find_int96_unit(self, file: pq.ParquetFile) -> str:
        """In nanoseconds, Spark's dates after 2262 or before 1677 would wrap around."""
        columns = [column.path for column in file.schema if column.physical_type == "INT96"]
        if not columns:
            return "ns"
        coarse = self._open_with("us").iter_batches(columns=columns)
        pairs = zip(file.iter_batches(columns=columns), coarse, strict=True)
        agree = all(fine.cast(rows.schema, safe=False) == rows for fine, rows in pairs)
        return "ns" if agree else "us"

    def open(self) -> pq.ParquetFile:
        with self._naming_errors():
            file = self._open_with("ns")
            metadata = file.metadata
            if metadata.num_row_groups and metadata.row_group(0).column(0).file_path:
                raise ValueError(f"{self.path}: only describes other files; name those without it")
            self._int96_unit = self._int96_unit or self._find_int96_unit(file)
            return file if self._int96_unit == "ns" else self._open_with(self._int96_unit)

    def batches(
        self, file: pq.ParquetFile, columns: list[str] | None = None
    ) -> Generator[Batch, None, None]:
        """Where they end depends only on the file, and so do the bytes of an output."""
        rows_read = 0
        with self._naming_errors():
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                fitting = group.num_rows * _BATCH_BYTES // max(group.total_byte_size, 1)
                size, group_end = min(fitting + 1, _MOST_BATCH_ROWS), rows_read + group.num_rows
                for rows in file.iter_batches(size, [number], columns, self._uses_threads):
                    rows_read += len(rows)
                    share = self._status[0] * rows_read // file.metadata.num_rows
                    if len(rows):
                        yield Batch(rows, rows_read == group_end, share)
        self.require_unchanged()


def _plain_type(given: pa.DataType) -> pa.DataType:
    """One that python/native/arrow_json.h takes. Dates and decimals become text."""
    if isinstance(given, pa.BaseExtensionType):
        is_uuid = given.extension_name == "arrow.uuid"
        return given if is_uuid else _plain_type(given.storage_type)
    if types.is_dictionary(given):
        values = _plain_type(given.value_type)
        return given if values == given.value_type else values
    if types.is_struct(given):
        return pa.struct(member.with_type(_plain_type(member.type)) for member in given)
    if types.is_map(given):
        has_bytes = types.is_binary(given.key_type)
        return pa.map_(given.key_type if has_bytes else pa.string(), _plain_type(given.item_type))
    if types.is_nested(given):
        return pa.large_list(_plain_type(given.value_type))
    if types.is_floating(given):
        return pa.float64()
    return pa.string() if types.is_temporal(given) or types.is_decimal(given) else given


def _with_members(struct: pa.StructArray, members: _Members | None) -> pa.Array:
    """A struct on the way to a field is never null, so that the field is empty and not missing."""
    if members is None:
        return struct.cast(_plain_type(struct.type))
    arrays = dict(zip(struct.type.names, struct.flatten(), strict=True))
    picked = [_with_members(arrays[name], inner) for name, inner in members.items()]
    return pa.StructArray.from_arrays(picked, names=list(members))


def partitions_of(path: str) -> set[str]:
    """Hive and its heirs keep a column in the names of folders, as in lang=en."""
    return {name for name in os.path.dirname(path).split(os.sep) if "=" in name}


def _require_whole_rows(path: str, schema: pa.Schema) -> None:
    for partition in sorted(partitions_of(path)):
        if partition.partition("=")[0] not in schema.names:
            raise ValueError(
                f"{path}: its rows lack the column of the folder {partition}, so those that differ "
                "only in that would count as equal; name the columns to compare with -f"
            )


class Reader:
    def __init__(self, source: Input, fields: list[tuple[bytes, int]]) -> None:
        self._path = source.path
        self._bytes_read = 0
        file = source.open()
        self._members: _Members = {}
        paths = [
            self._find(file.schema_arrow, names_in(field), bool(is_optional))
            for field, is_optional in fields
        ]
        for path in sorted(filter(None, paths), key=len, reverse=True):
            members = self._members
            for name in path[:-1]:
                inner = members[name] = members.get(name) or {}
                members = inner
            members[path[-1]] = None
        columns = [".".join(path) for path in paths if path]
        if not columns:
            _require_whole_rows(source.path, file.schema_arrow)
        self._batches = source.batches(file, columns or None)

    def _find(self, schema: pa.Schema, names: list[str], is_optional: bool) -> list[str]:
        """The path as far as it goes through structs. The engine follows the rest."""
        holder = pa.struct(schema)
        for depth, name in enumerate(names):
            if types.is_nested(holder) and not types.is_struct(holder):
                return names[:depth]
            known = holder.names if types.is_struct(holder) else []
            if known.count(name) != 1:
                return [] if is_optional else self._refuse_field(names, depth, known)
            holder = holder.field(name).type
        return names

    def _refuse_field(self, names: list[str], depth: int, known: list[str]) -> NoReturn:
        amount = "more than one" if names[depth] in known else "no"
        holder = repr(".".join(names[:depth])) if depth else "the file"
        has = ", ".join(map(repr, known)) or "no members"
        advice = "; write a dot in a name as \\." if ".".join(names[depth:]) in known else ""
        field = ".".join(names)
        raise ValueError(f"{self._path}: has {amount} field {field!r}; {holder} has {has}{advice}")

    def read(self) -> tuple[object, ...]:
        """Gives the bytes read and, before the end, a batch as Arrow's two capsules."""
        batch = next(self._batches, None)
        if not batch:
            return (self._bytes_read,)
        self._bytes_read = batch.bytes_read
        try:
            fields = _with_members(batch.rows.to_struct_array(), self._members or None)
        except pa.ArrowNotImplementedError:
            self.refuse(False)
        return (batch.bytes_read, *fields.__arrow_c_array__())

    def refuse(self, lacks_memory: bool) -> NoReturn:
        if lacks_memory:
            raise MemoryError(f"{self._path}: not enough memory for its rows")
        raise ValueError(f"{self._path}: a column has a type that makes no key; give another -f")

    def close(self) -> None:
        self._batches.close()
