"""Works out how to write a Parquet output so that it has all that its inputs had."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from pyarrow import types

from ._parquet_input import Input, partitions_of

_CODEC_NAMES = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4"}  # the latter is Hadoop's LZ4
_ARROW_SCHEMA = b"ARROW:schema"
# pyarrow shows the type of a group of columns only in a schema's text.
_VARIANT = re.compile(r" group field_id=\S+ (.+) \(Variant\b")


class Form(NamedTuple):
    schema: pa.Schema
    options: dict[str, object]  # of a ParquetWriter
    metadata: dict[bytes, bytes]


def with_leaves(field: pa.Field, change: Callable[[pa.DataType], pa.DataType]) -> pa.Field:
    """Changes the innermost types, in the order of Parquet's columns."""
    given = field.type
    if types.is_map(given):
        old = [given.key_field, given.item_field]
    elif types.is_struct(given):
        old = list(given)
    elif types.is_list(given) or types.is_large_list(given) or types.is_fixed_size_list(given):
        old = [given.value_field]
    else:
        return field.with_type(change(given))
    new = [with_leaves(each, change) for each in old]
    if new == old:
        return field
    if types.is_map(given):
        return field.with_type(pa.map_(*new, given.keys_sorted))
    if types.is_struct(given):
        return field.with_type(pa.struct(new))
    return field.with_type(pa.list_(*new) if types.is_list(given) else pa.large_list(*new))


# ---- pandas keeps an index of evenly spaced integers only as a range in the metadata ----


def _range_in(schema: pa.Schema) -> dict[str, Any] | None:
    levels = (schema.pandas_metadata or {}).get("index_columns", [])
    return levels[0] if len(levels) == 1 and isinstance(levels[0], dict) else None


def named_index(file: pq.ParquetFile) -> range | None:
    """It becomes the last column, as a range cannot have gaps. One without a name counts rows."""
    index = _range_in(file.schema_arrow)
    if not index or index["name"] is None:
        return None
    values = range(index["start"], index["stop"], index["step"])
    return values if len(values) == file.metadata.num_rows else None


def _with_index(schema: pa.Schema, file: pq.ParquetFile) -> pa.Schema:
    index, pandas = _range_in(schema), schema.pandas_metadata
    if not index or (index["name"], index["start"], index["step"]) == (None, 0, 1):
        return schema
    pandas["index_columns"] = []  # or the range might be put on other rows
    if named_index(file) is not None:
        name = "__index_level_0__" if str(index["name"]) in schema.names else str(index["name"])
        column = {"name": index["name"], "field_name": name, "metadata": None}
        pandas["columns"].append(column | {"pandas_type": "int64", "numpy_type": "int64"})
        pandas["index_columns"] = [name]
        schema = schema.append(pa.field(name, pa.int64()))
    return schema.with_metadata(schema.metadata | {b"pandas": json.dumps(pandas)})


# ---- pyarrow reads Parquet's enums as bytes, where other readers have strings ----


def _schema_of(file: pq.ParquetFile) -> pa.Schema:
    columns = iter(file.schema)

    def enum_as_string(leaf: pa.DataType) -> pa.DataType:
        is_enum = next(columns).logical_type.type == "ENUM"
        return pa.string() if is_enum and types.is_binary(leaf) else leaf

    schema = file.schema_arrow
    fields = [with_leaves(field, enum_as_string) for field in schema]
    return _with_index(pa.schema(fields, schema.metadata), file)


# ---- Several inputs ----


def _require_alike(first: Input, schema: pa.Schema, other: Input, its_schema: pa.Schema) -> None:
    advice = "so one output cannot hold both; use --output-dir"
    if its_schema != schema:
        raise ValueError(f"{other.path} has other columns or types than {first.path}, {advice}")
    for partition in sorted(partitions_of(first.path) ^ partitions_of(other.path)):
        if partition.partition("=")[0] not in schema.names:
            raise ValueError(
                f"{first.path} and {other.path} differ in the partition {partition}, which is no "
                f"column of theirs, {advice}"
            )


# ---- The writer's options ----


def _is_time_in_utc(column: pq.ColumnSchema) -> bool:
    logical = json.loads(column.logical_type.to_json())
    return logical["Type"] == "Time" and bool(logical["isAdjustedToUTC"])


def _refuse(path: str, what: str, column: str) -> NoReturn:
    raise ValueError(
        f"{path}: pyarrow cannot write {what}, so the column {column!r} would change; give it "
        "another type first"
    )


def _require_same_meaning(path: str, given: pq.ParquetSchema, written: pq.ParquetSchema) -> None:
    if (variant := _VARIANT.search(str(given))) and not _VARIANT.search(str(written)):
        _refuse(path, "the type Variant", variant[1])
    for old, new in zip(given, written, strict=False):
        if new.logical_type.type == "NONE" != old.logical_type.type and "BYTE" in old.physical_type:
            _refuse(path, f"the type {old.logical_type}", old.path)
        if _is_time_in_utc(new) != _is_time_in_utc(old):
            _refuse(path, "local times beside ones in UTC", old.path)


def _options_for(file: pq.ParquetFile) -> dict[str, object]:
    columns = list(file.schema)
    return {
        "use_deprecated_int96_timestamps": any(each.physical_type == "INT96" for each in columns),
        "use_compliant_nested_type": not any(".list.item" in each.path for each in columns),
        "store_decimal_as_integer": any(
            each.logical_type.type == "DECIMAL" and each.physical_type.startswith("INT")
            for each in columns
        ),
        "write_time_adjusted_to_utc": any(map(_is_time_in_utc, columns)),
    }


def _as_written(schema: pa.Schema, options: dict[str, object]) -> pq.ParquetSchema:
    """Only a trial tells the types, and the paths, as writers name a list's parts differently."""
    trial = pa.BufferOutputStream()
    pq.ParquetWriter(trial, schema, **options).close()
    return pq.read_metadata(pa.BufferReader(trial.getvalue())).schema


def _codecs_for(group: pq.RowGroupMetaData, written: pq.ParquetSchema) -> dict[str, str]:
    codecs = {}
    for number, column in enumerate(written):
        codec = group.column(min(number, group.num_columns - 1)).compression
        codecs[column.path] = _CODEC_NAMES.get(codec, codec)
    return codecs


def form_for(inputs: list[Input]) -> Form:
    first, *others = inputs
    model = first.open()
    schema, options = _schema_of(model), _options_for(model)
    written = _as_written(schema, options)
    _require_same_meaning(first.path, model.schema, written)
    for other in others:
        file = other.open()
        _require_alike(first, schema, other, _schema_of(file))
        _require_same_meaning(other.path, file.schema, written)
    if model.num_row_groups:
        options["compression"] = _codecs_for(model.metadata.row_group(0), written)
    # The input's metadata has Arrow's schema too, if its writer stored one.
    metadata = model.metadata.metadata or {}
    is_new = not schema.equals(model.schema_arrow, check_metadata=True)
    if is_new:
        stored = {_ARROW_SCHEMA, *(schema.metadata or {})}
        metadata = {name: value for name, value in metadata.items() if name not in stored}
    return Form(schema, options | {"store_schema": is_new}, metadata)
