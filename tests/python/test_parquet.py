"""Parquet in bitsift.dedup and bitsift.check, beside the same records in JSON Lines."""

import datetime
import decimal
import io
import json
import os
import random
import re
import signal
import subprocess
import sys
import tracemalloc
import uuid

import bitsift
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from executors import Unruly, matches_in, tree
from support import lines, read, run, write
from texts import Writer


def save(path, columns, **options):
    pq.write_table(pa.table(columns), path, **options)
    return path


def rows_in(path):
    return pq.read_table(path).to_pylist()


def codecs_of(path):
    group = pq.read_metadata(path).row_group(0)
    return [group.column(number).compression for number in range(group.num_columns)]


@pytest.fixture
def twins():
    """The same records in the folders parquet and jsonl."""
    generator, texts = random.Random(1), Writer(1).corpus(2000)
    rows = [
        {
            "id": number,
            "text": text,
            "number": generator.randrange(1500),
            "meta": {"url": f"HTTP://Example.com/{generator.randrange(900)}#x", "body": text},
            "tags": [{"name": str(generator.randrange(3))}] * generator.randrange(3),
        }
        for number, text in enumerate(texts)
    ]
    for folder in "parquet", "jsonl":
        os.mkdir(folder)
    for number in range(3):
        own = rows[number::3]
        pq.write_table(pa.Table.from_pylist(own), f"parquet/{number}.parquet", row_group_size=300)
        write(f"jsonl/{number}.jsonl", lines(map(json.dumps, own)))


def assert_same_rows(parquet, jsonl):
    for number in range(3):
        expected = [json.loads(line) for line in read(f"{jsonl}/{number}.jsonl").splitlines()]
        assert rows_in(f"{parquet}/{number}.parquet") == expected


@pytest.mark.parametrize(
    "options",
    [
        {"field": "text"},
        {"field": "text", "threads": 1, "ignore_case": True, "invert": True},
        {"field": "text", "exact": True, "memory": "1MB"},
        {"field": "text", "near": True},
        {"field": "text", "paragraphs": True},
        {"field": "meta.body", "paragraphs": True, "threads": 1},
        {"field": "text", "ngram": 13},
        {"field": "text", "ngram": 8, "paragraphs": True, "capacity": "1M"},
        {"field": "text", "window_keys": 2000},
        {"field": "number", "bitmap": True},
        {"field": "number", "capacity": 1000, "error_rate": 0.3},
        {"field": "meta.url", "keys": "url"},
        {"field": ["meta.url", "tags"]},
    ],
    ids=str,
)
def test_every_way_to_compare_keeps_the_rows_that_json_lines_would(twins, options):
    expected = bitsift.dedup("jsonl", output_dir="expected", **options)
    assert bitsift.dedup("parquet", output_dir="out", **options)[:3] == expected[:3]
    assert_same_rows("out", "expected")
    assert expected.kept and expected.dropped


@pytest.mark.parametrize("options", [{}, {"near": True}, {"paragraphs": True}])
def test_an_executor_writes_the_bytes_that_one_machine_does(twins, options):
    bitsift.dedup("parquet", field="text", output_dir="one", **options)
    for name in "parquet", "jsonl":
        more = {"output_dir": f"out-{name}", "report": f"report-{name}", "executor": Unruly(1)}
        bitsift.dedup(name, field="text", **more, **options)
    assert tree("out-parquet") == tree("one")
    rows, lines = (
        [match[1::2] for match in matches_in(f"report-{n}")] for n in ("parquet", "jsonl")
    )
    assert rows == lines and rows


def test_check_seen_and_a_state_take_either_form(twins):
    bitsift.dedup("jsonl/0.jsonl", field="text", state="s.bsf", output=os.devnull)
    for name in "parquet", "jsonl":
        bitsift.check("s.bsf", name, field="text", invert=True, output_dir=f"check-{name}")
        bitsift.dedup(name, field="text", seen="parquet/1.parquet", output_dir=f"seen-{name}")
    assert_same_rows("check-parquet", "check-jsonl")
    assert_same_rows("seen-parquet", "seen-jsonl")
    assert bitsift.dedup("parquet/0.parquet", state="s.bsf", output="new.parquet").kept == 0
    answers = io.BytesIO()
    bitsift.check("s.bsf", "parquet/0.parquet", field="text", answers=True, output=answers)
    assert set(answers.getvalue().split()) == {b"1"}


def test_one_output_for_several_inputs_with_the_dropped_rows_or_a_limit(twins):
    bitsift.dedup("jsonl", field="text", output="kept.jsonl", dropped="dropped.jsonl")
    bitsift.dedup("parquet", field="text", output="kept.parquet", dropped="dropped.parquet")
    for name in "kept", "dropped":
        assert rows_in(f"{name}.parquet") == list(
            map(json.loads, read(f"{name}.jsonl").splitlines())
        )
    bitsift.dedup("parquet", field="text", output="first.parquet", limit=1000)
    assert rows_in("first.parquet") == rows_in("kept.parquet")[:1000]


def test_in_place():
    save("a.parquet", {"a": [1, 2, 1]})
    bitsift.dedup("a.parquet", output="a.parquet")
    assert rows_in("a.parquet") == [{"a": 1}, {"a": 2}] and os.listdir() == ["a.parquet"]


DAY = datetime.datetime(2020, 1, 2, 3, 4, 5, 6)
TYPES = [
    (pa.string(), ["a", 'a"', "a\n", "A", "a\0", "a\r", "\ufeffa", "\\u0061"]),
    (pa.large_string(), ["a", "b"]),
    (pa.string_view(), ["a", "a long string that is not inline"]),
    (pa.binary(), [b"\xff", b"\xfe", b"a"]),
    (pa.binary_view(), [b"\xff", b"\xfe" * 30]),
    (pa.binary(2), [b"ab", b"ba"]),
    (pa.dictionary(pa.int32(), pa.string()), ["a", "b"]),
    (pa.bool_(), [True, False]),
    (pa.int8(), [-128, 127]),
    (pa.int64(), [-(2**63), 2**63 - 1, 2**63 - 2]),
    (pa.uint64(), [2**64 - 1, 2**64 - 2]),
    (pa.float32(), [0.5, 0.1]),
    (pa.float64(), [0.1 + 0.2, 0.3, 1e300, float("inf"), -float("inf")]),
    (pa.decimal128(30, 2), [decimal.Decimal(10**25), decimal.Decimal(10**25 + 1)]),
    (pa.date32(), [DAY.date(), datetime.date(1, 1, 1)]),
    (pa.time64("us"), [DAY.time(), datetime.time(3, 4, 5)]),
    (pa.timestamp("ns"), [1, 2]),
    (pa.timestamp("us", "Europe/Paris"), [1, 2]),
    (pa.duration("ms"), [1, 2]),
    (pa.uuid(), [uuid.UUID(int=1).bytes, uuid.UUID(int=2).bytes]),
    (pa.json_(), ['{"a":1}', '{"a":2}']),
    (pa.list_(pa.string()), [["a", "b"], ["b", "a"], ['a","b'], ["a", None]]),
    (pa.list_(pa.string_view()), [["a"], ["b"]]),
    (pa.map_(pa.string_view(), pa.binary_view()), [[("a", b"b")], [("b", b"a")]]),
    (pa.list_(pa.float32(), 2), [[1, 2], [2, 1]]),
    (pa.large_list(pa.list_(pa.int8())), [[[1], [2]], [[1, 2]]]),
    (pa.map_(pa.int8(), pa.date32()), [[(1, DAY.date())], [(2, DAY.date())]]),
    (pa.struct({"a": pa.string_view(), "b": pa.date32()}), [{"a": "x"}, {"b": DAY.date()}]),
]


@pytest.mark.parametrize("field", ["key", None])
@pytest.mark.parametrize(("kind", "values"), TYPES, ids=lambda each: str(each)[:20])
def test_a_column_of_any_type_makes_keys_and_is_kept_as_it_is(kind, values, field):
    is_extension = isinstance(kind, pa.BaseExtensionType)
    column = pa.array(values + values[::-1], kind.storage_type if is_extension else kind)
    save("a.parquet", {"key": kind.wrap_array(column) if is_extension else column})
    bitsift.dedup("a.parquet", field=field, output_dir="out")
    expected, found = pq.read_table("a.parquet")[: len(values)], pq.read_table("out/a.parquet")
    assert found.schema == expected.schema and found.to_string(
        preview_cols=1
    ) == expected.to_string(preview_cols=1)


@pytest.mark.parametrize(
    "kind", [pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())]
)
def test_paragraphs_are_cut_out_of_any_type_of_string(kind):
    line = "one two three four five"
    save("a.parquet", {"text": pa.array([line, f"{line}\nmore", line], kind)})
    bitsift.dedup("a.parquet", field="text", paragraphs=True, output_dir="out")
    assert rows_in("out/a.parquet") == [{"text": line}, {"text": "more"}]
    assert pq.read_schema("out/a.parquet") == pq.read_schema("a.parquet")


@pytest.mark.filterwarnings("ignore")
def test_rows_without_a_key_fare_as_in_json_lines():
    rows = [{"a": text, "b": number} for number, text in enumerate(["x", None, "", None, "", "x"])]
    pq.write_table(pa.Table.from_pylist(rows), "a.parquet")
    write("a.jsonl", lines(map(json.dumps, rows)))
    for name in "parquet", "jsonl":
        bitsift.dedup(f"a.{name}", field="a", output=f"out.{name}")
    assert rows_in("out.parquet") == list(map(json.loads, read("out.jsonl").splitlines()))


def test_the_schema_its_metadata_and_each_columns_compression_stay():
    text = pa.field("text", pa.string(), nullable=False, metadata={"PARQUET:field_id": "7"})
    schema = pa.schema([text, ("tags", pa.list_(pa.int8())), ("n", pa.int8())], {"from": "test"})
    table = pa.table([["a", "b", "a"], [[1], None, []], [1, 2, 3]], schema)
    codecs = {"text": "zstd", "tags.list.element": "gzip", "n": "none"}
    with pq.ParquetWriter("a.parquet", schema, compression=codecs) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"added": "later"})
    os.chmod("a.parquet", 0o640)
    bitsift.dedup("a.parquet", field="text", output_dir="out")
    before, after = pq.ParquetFile("a.parquet"), pq.ParquetFile("out/a.parquet")
    assert after.schema_arrow.equals(before.schema_arrow, check_metadata=True)
    assert after.schema == before.schema and after.metadata.metadata == before.metadata.metadata
    assert codecs_of("out/a.parquet") == ["ZSTD", "GZIP", "UNCOMPRESSED"]
    assert after.read() == table[:2] and os.stat("out/a.parquet").st_mode & 0o777 == 0o640


@pytest.mark.parametrize("codec", ["snappy", "lz4", "zstd", "brotli", "uncompressed"])
def test_a_file_from_polars(codec):
    frame = polars.DataFrame({"text": ["a", "b", "a"], "tags": [[1], [2], []], "kind": list("xyx")})
    frame = frame.with_columns(polars.col("kind").cast(polars.Categorical))
    frame.write_parquet("a.parquet", compression=codec)
    bitsift.dedup("a.parquet", field="text", output_dir="out")
    assert polars.read_parquet("out/a.parquet").equals(frame[:2])
    assert codecs_of("out/a.parquet") == codecs_of("a.parquet")


@pytest.mark.parametrize("name", ["id", "text", 7])
@pytest.mark.parametrize("options", [{}, {"paragraphs": True}])
def test_the_index_that_pandas_keeps_only_as_a_range_stays_with_its_rows(name, options):
    texts = [f"a b c d {number // 2}" for number in range(40_000)]
    frames = [
        pandas.DataFrame({"text": texts}, pandas.RangeIndex(100, 40_100, name=name)),
        pandas.DataFrame({"text": ["x", texts[0], "y"]}, pandas.RangeIndex(4, -2, -2, name=name)),
    ]
    os.mkdir("in")
    for number, frame in enumerate(frames):
        frame.to_parquet(f"in/{number}.parquet")
    bitsift.dedup("in", field="text", output="one.parquet", **options)
    bitsift.dedup("in", field="text", output_dir="out", **options)
    for output in "one.parquet", "out":
        expected = pandas.concat(frames).drop_duplicates()
        pandas.testing.assert_frame_equal(pandas.read_parquet(output), expected)


def test_the_row_numbers_of_a_slice_are_not_put_on_other_rows():
    frame = pandas.DataFrame({"text": list("xaabc")})
    frame[1:4].to_parquet("a.parquet")
    frame[4:].to_parquet("b.parquet")
    bitsift.dedup(["a.parquet", "b.parquet"], output="out.parquet")
    assert pandas.read_parquet("out.parquet").equals(pandas.DataFrame({"text": list("abc")}))


def test_a_dropped_value_does_not_stay_in_a_columns_dictionary():
    columns = {
        "text": pandas.Categorical(["z", "banned", None, "a"]),
        "grade": pandas.Categorical(list("bacb"), list("cba"), ordered=True),
    }
    pandas.DataFrame(columns).to_parquet("a.parquet", compression=None)
    banned = bitsift.BloomFilter()
    banned.add("banned")
    bitsift.check(banned, "a.parquet", field="text", invert=True, output="out.parquet")
    found = pandas.read_parquet("out.parquet")
    assert [row["text"] for row in rows_in("out.parquet")] == ["z", None, "a"]
    assert b"banned" not in read("out.parquet") and list(found["text"].cat.categories) == ["a", "z"]
    assert list(found["grade"].cat.categories) == list("cba")


CATEGORY = pa.dictionary(pa.int8(), pa.string())


@pytest.mark.parametrize(
    "kind, wrap",
    [
        (pa.struct([("a", CATEGORY), ("b", pa.string())]), lambda text: {"a": text, "b": "b"}),
        (pa.list_(CATEGORY), lambda text: [text, None]),
        (pa.large_list(pa.struct([("a", CATEGORY)])), lambda text: [{"a": text}]),
        (pa.list_(CATEGORY, 1), lambda text: [text]),
        (pa.map_(pa.string(), CATEGORY), lambda text: [("key", text)]),
    ],
)
def test_nor_does_it_stay_in_a_nested_dictionary(kind, wrap):
    texts = ["z", "banned", "a"]
    table = pa.table({"text": texts, "nested": pa.array(map(wrap, texts), kind)})
    pq.write_table(table, "a.parquet", compression="none")
    banned = bitsift.BloomFilter()
    banned.add("banned")
    bitsift.check(banned, "a.parquet", field="text", invert=True, output="out.parquet")
    assert rows_in("out.parquet") == [{"text": text, "nested": wrap(text)} for text in "za"]
    assert pq.read_schema("out.parquet") == pq.read_schema("a.parquet")
    assert b"banned" not in read("out.parquet")


def retype_strings(path, names, converted, logical):
    """Changes the converted and the logical type in the footer, as pyarrow writes neither."""
    data = read(path)
    for name in names:
        assert name + b"\x25\x00\x4c\x1c" in data
        new = bytes([0x25, 2 * converted, 0x4C, logical << 4 | 0xC])
        data = data.replace(name + b"\x25\x00\x4c\x1c", name + new)
    write(path, data)


def test_enums_become_strings():
    row = {"raw": b"\xff", "kind": "a", "in": {"raw": b"\xff", "tags": ["b"]}, "by": [("c", 1)]}
    schema = pa.Table.from_pylist([row | {"by": None}]).schema
    schema = schema.set(3, pa.field("by", pa.map_(pa.string(), pa.int64())))
    pq.write_table(pa.Table.from_pylist([row, row], schema), "a.parquet", store_schema=False)
    retype_strings("a.parquet", [b"kind", b"element", b"key"], converted=4, logical=4)
    assert rows_in("a.parquet")[0]["kind"] == b"a"
    bitsift.dedup("a.parquet", field="kind", output="out.parquet")
    assert rows_in("out.parquet") == [row]


def test_a_type_that_pyarrow_cannot_write_is_refused():
    pq.write_table(pa.table({"blob": ["a"]}), "a.parquet", store_schema=False)
    retype_strings("a.parquet", [b"blob"], converted=20, logical=13)
    with pytest.raises(ValueError, match="the type BSON, so the column 'blob' would change"):
        bitsift.dedup("a.parquet", output="out.parquet")
    assert os.listdir() == ["a.parquet"]


def test_an_executor_refuses_such_a_type_in_its_first_step():
    pq.write_table(pa.table({"blob": ["a"]}), "a.parquet", store_schema=False)
    retype_strings("a.parquet", [b"blob"], converted=20, logical=13)
    options = {"field": "blob", "output_dir": "out", "work_dir": "work"}
    with pytest.raises(ValueError, match="the type BSON"):
        bitsift.dedup("a.parquet", executor=Unruly(1), **options)
    assert not [name for name in os.listdir("work") if name.endswith((".dealt", ".answers"))]
    save("b.parquet", {"blob": ["a", "b"]})
    assert bitsift.dedup("b.parquet", seen="a.parquet", executor=Unruly(1), **options).records == 2


def test_a_variant_does_not_become_a_struct():
    table = pa.table({"text": ["a"], "any": [{"metadata": b"\1\0\0", "value": b"\0"}]})
    pq.write_table(table, "a.parquet", store_schema=False)
    data, group, variant = read("a.parquet"), b"any\x15\x04", b"\x5c\x0c\x20\0\0"
    footer_size = int.from_bytes(data[-8:-4], "little") + len(variant)
    data = data[:-8].replace(group, group + variant)
    write("a.parquet", data + footer_size.to_bytes(4, "little") + b"PAR1")
    with pytest.raises(ValueError, match="the type Variant, so the column 'any' would change"):
        bitsift.dedup("a.parquet", field="text", output="out.parquet")


@pytest.mark.parametrize("in_utc", [False, True])
def test_a_time_of_day_stays_local_or_in_utc(in_utc):
    table = pa.table({"text": ["a", "a"], "at": pa.array([1, 2], pa.time64("us"))})
    pq.write_table(table, "a.parquet", write_time_adjusted_to_utc=in_utc)
    bitsift.dedup("a.parquet", field="text", output="out.parquet")
    written = pq.ParquetFile("out.parquet").schema.column(1).logical_type
    assert json.loads(written.to_json())["isAdjustedToUTC"] is in_utc


@pytest.mark.parametrize("first_in_utc", [False, True])
def test_one_output_does_not_change_the_type_of_a_later_input(first_in_utc):
    table = pa.table({"at": pa.array([1, 2], pa.time64("us"))})
    pq.write_table(table, "a.parquet", write_time_adjusted_to_utc=first_in_utc)
    pq.write_table(table, "b.parquet", write_time_adjusted_to_utc=not first_in_utc)
    with pytest.raises(ValueError, match="b.parquet: .* the column 'at' would change"):
        bitsift.dedup(["a.parquet", "b.parquet"], output="out.parquet")


def test_a_column_that_is_only_in_the_folders_names_is_not_lost():
    table = pa.table({"text": list("aab"), "lang": ["de", "en", "en"]})
    pq.write_to_dataset(table, "table", partition_cols=["lang"])
    with pytest.raises(ValueError, match="differ in the partition lang=de"):
        bitsift.dedup("table", field="text", output="out.parquet")
    assert bitsift.dedup("table/lang=en", field="text", output="out.parquet").kept == 2
    bitsift.dedup("table", field="text", output_dir="out")
    assert rows_in("out") == [{"text": "a", "lang": "de"}, {"text": "b", "lang": "en"}]
    for more in {}, {"executor": Unruly(1)}:
        with pytest.raises(ValueError, match="lack the column of the folder lang="):
            bitsift.dedup("table", output_dir="whole", **more)


def test_a_data_frame_is_sent_to_new_mask():
    with pytest.raises(TypeError, match="new_mask"):
        bitsift.dedup(pa.table({"text": ["a"]}), field="text")


def test_a_private_folder_gives_a_private_work_folder_and_report():
    os.mkdir("corpus", 0o700)
    save("corpus/a.parquet", {"text": ["a", "a"]})
    folders = {"output_dir": "out", "work_dir": "work", "report": "report"}
    bitsift.dedup("corpus", field="text", executor=Unruly(1), **folders)
    assert [os.stat(folder).st_mode & 0o77 for folder in folders.values()] == [0, 0, 0]


def test_a_readme_beside_the_data_is_named():
    os.makedirs("corpus/data")
    save("corpus/data/a.parquet", {"text": ["a"]})
    write("corpus/README.md", b"---\nlicense: mit\n---\n")
    with pytest.raises(ValueError, match="README.md: is not Parquet, as corpus/data/a.parquet is"):
        bitsift.dedup("corpus", field="text", output_dir="out")


def test_a_folder_as_spark_writes_it():
    os.mkdir("table")
    write("table/_SUCCESS", b"")
    days = [datetime.datetime(9999, 12, 31), DAY, datetime.datetime(9999, 12, 31)]
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    save("table/part-0.snappy.parquet", {"day": days}, **options)
    save("table/part-1", {"day": pa.array([], pa.timestamp("us"))}, **options)
    bitsift.dedup("table", field="day", output_dir="out")
    file = pq.ParquetFile("out/part-0.snappy.parquet", coerce_int96_timestamp_unit="us")
    assert file.read()["day"].to_pylist() == days[:2] and file.schema[0].physical_type == "INT96"
    assert rows_in("out/part-1") == [] and read("out/_SUCCESS") == b""


def test_no_python_object_is_made_for_a_row_and_memory_does_not_follow_the_file():
    peaks = []
    for count in 200_000, 1_000_000:
        save("a.parquet", {"n": pa.array(range(count)).cast(pa.string())}, row_group_size=20_000)
        tracemalloc.start()
        bitsift.dedup("a.parquet", field="n", output="out.parquet", threads=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1_000_000 + peaks[0]


KILLED_RUN = """
import os, signal, sys, bitsift, bitsift._parquet_output as output
write = output.Writer.write
def write_or_die(self, path, *rest):
    write(self, path, *rest)
    if path.endswith(sys.argv[1].encode()):
        os.kill(os.getpid(), signal.SIGKILL)
output.Writer.write = write_or_die
bitsift.dedup("parquet", field="text", state="s.bsf", output_dir="out", checkpoint=sys.argv[2])
"""


@pytest.mark.parametrize("checkpoint", ["0.000001", "60"])
def test_a_killed_run_with_a_state_resumes_to_the_same_bytes(twins, checkpoint):
    bitsift.dedup("parquet", field="text", output_dir="whole")
    for number in range(3):
        killed = subprocess.run([sys.executable, "-c", KILLED_RUN, f"{number}.parquet", checkpoint])
        assert killed.returncode == -signal.SIGKILL
        assert (
            sorted(name for name in os.listdir("out") if name[0] != ".")
            == sorted(tree("whole"))[:number]
        )
    bitsift.dedup("parquet", field="text", state="s.bsf", output_dir="out")
    assert tree("out") == tree("whole")
    assert bitsift.dedup("parquet", field="text", state="s.bsf", output_dir="out").records == 0


@pytest.mark.parametrize(
    ("inputs", "options", "words"),
    [
        ("a.parquet", {"field": "txt"}, "has no field 'txt'; the file has 'text', 'meta'"),
        ("a.parquet", {"field": "meta.uri"}, "'meta' has 'url'"),
        ("a.parquet", {"field": "text", "keys": "int"}, "a.parquet: row 1"),
        ("a.parquet", {"near": True}, "pick its column with -f"),
        ("a.parquet", {"output": "out.jsonl"}, "end its name with .parquet"),
        ("a.parquet", {"output": io.BytesIO()}, "written only as a whole file"),
        ("a.jsonl", {}, "would be text"),
        (["a.parquet", "a.jsonl"], {}, "one output cannot hold both"),
        (["a.parquet", "other.parquet"], {"field": "text"}, "has other columns or types"),
        ("cut.parquet", {}, "cut.parquet: cannot be read as Parquet"),
        ("damaged.parquet", {}, "damaged.parquet: cannot be read as Parquet"),
        ("empty.parquet", {}, "empty.parquet: cannot be read as Parquet"),
    ],
)
def test_bad_input_gets_its_cause_and_leaves_nothing(inputs, options, words):
    save("a.parquet", {"text": ["abcdef"], "meta": [{"url": "u"}]}, write_page_checksum=True)
    save("other.parquet", {"text": ["b"]})
    write("a.jsonl", b'{"text":"a"}\n')
    write("cut.parquet", read("a.parquet")[:-20])
    write("damaged.parquet", read("a.parquet").replace(b"abcdef", b"abcxef", 1))
    write("empty.parquet", b"")
    before = tree(".")
    with pytest.raises(ValueError, match=re.escape(words)):
        bitsift.dedup(inputs, **{"output": "out.parquet"} | options)
    assert tree(".") == before


def test_without_pyarrow_it_tells_what_to_install():
    save("a.parquet", {"a": [1]})
    program = "import sys, bitsift; sys.modules['pyarrow'] = None; bitsift.dedup('a.parquet')"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "bitsift[parquet]: pip install pyarrow" in result.stderr


def test_the_line_that_the_tool_gives_does_the_job():
    name = save('a "quoted\\ \u00e9\n.parquet', {"a,b": ["x", "X", "y"]})
    message = run(f"dedup '{name}' -f 'a\\,b' -i -j 1 --stats", status=2).stderr.decode()
    line = message.split("run this in Python: ")[1]
    assert subprocess.check_output([sys.executable, "-c", line]) == b"2\n"
    assert rows_in(f"out/{name}") == [{"a,b": "x"}, {"a,b": "y"}]
    message = run(f"check redis://:secret@127.0.0.1:1/s '{name}'", status=2).stderr
    assert b"bitsift.check(" in message and b"secret" not in message


def test_the_line_that_the_tool_gives_for_another_command_makes_its_input():
    save("a.parquet", {"question": ["x\n", "y"], "day": [DAY, DAY]})
    message = run("create -f question a.bsf a.parquet", status=2).stderr.decode()
    subprocess.run([sys.executable, "-c", message.split("run this in Python: ")[1]], check=True)
    assert "To get a.parquet.jsonl in its place" in message
    run("create -f question a.bsf a.parquet.jsonl")
    assert bitsift.check("a.bsf", "a.parquet").kept == 2
