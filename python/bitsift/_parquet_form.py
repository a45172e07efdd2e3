"""Works out how to write a Parquet output so that it has all that its inputs had."""

import json
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from ._parquet_input import Input

_CODEC_NAMES = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4"}  # the latter is Hadoop's LZ4
_ARROW_SCHEMA = b"ARROW:schema"


class Form(NamedTuple):
    schema: pa.Schema
    options: dict[str, object]  # of a ParquetWriter
    metadata: dict[bytes, bytes]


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


def _schema_of(file: pq.ParquetFile) -> pa.Schema:
    schema = file.schema_arrow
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


# ---- Several inputs ----


def _partitions_of(source: Input) -> set[str]:
    """Hive and its heirs keep a column in the names of folders, as in lang=en."""
    return {name for name in os.path.dirname(source.path).split(os.sep) if "=" in name}


def _require_alike(first: Input, schema: pa.Schema, other: Input) -> None:
    advice = "so one output cannot hold both; use --output-dir"
    if _schema_of(other.open()) != schema:
        raise ValueError(f"{other.path} has other columns or types than {first.path}, {advice}")
    for partition in sorted(_partitions_of(first) ^ _partitions_of(other)):
        if partition.partition("=")[0] not in schema.names:
            raise ValueError(
                f"{first.path} and {other.path} differ in the partition {partition}, which is no "
                f"column of theirs, {advice}"
            )


# ---- The writer's options ----


def _options_for(
    file: pq.ParquetFile, schema: pa.Schema, warn: Callable[[str], None]
) -> dict[str, object]:
    columns = list(file.schema)
    options: dict[str, object] = {
        "use_deprecated_int96_timestamps": any(each.physical_type == "INT96" for each in columns),
        "use_compliant_nested_type": not any(".list.item" in each.path for each in columns),
        "store_decimal_as_integer": any(
            each.logical_type.type == "DECIMAL" and each.physical_type.startswith("INT")
            for each in columns
        ),
    }
    if not file.num_row_groups:
        return options
    # Writers name the inner parts of a list differently, so a trial tells the columns' paths.
    trial = pa.BufferOutputStream()
    pq.ParquetWriter(trial, schema, **options).close()
    written = list(pq.read_metadata(pa.BufferReader(trial.getvalue())).schema)
    for old, new in zip(columns, written, strict=False):
        if new.logical_type.type == "NONE" != old.logical_type.type and "BYTE" in old.physical_type:
            warn(f"pyarrow cannot write the type {old.logical_type}, so {old.path!r} is now bytes")
    group, codecs = file.metadata.row_group(0), {}
    for number, column in enumerate(written):
        codec = group.column(min(number, len(columns) - 1)).compression
        codecs[column.path] = _CODEC_NAMES.get(codec, codec)
    return options | {"compression": codecs}


def form_for(inputs: list[Input], warn: Callable[[str], None]) -> Form:
    first, *others = inputs
    model = first.open()
    schema = _schema_of(model)
    for other in others:
        _require_alike(first, schema, other)
    # The input's metadata has Arrow's schema too, if its writer stored one.
    metadata = model.metadata.metadata or {}
    is_new = not schema.equals(model.schema_arrow, check_metadata=True)
    if is_new:
        stored = {_ARROW_SCHEMA, *schema.metadata}
        metadata = {name: value for name, value in metadata.items() if name not in stored}
    return Form(schema, _options_for(model, schema, warn) | {"store_schema": is_new}, metadata)
