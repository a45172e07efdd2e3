"""JSON Lines, held against Python's json module."""

import json
import random

import pytest
from support import lines, output, refused, run, write

NAMES = ["url", "meta", "u\u00e9", "x", 'a"b', ""]
CHARACTERS = ["a", "url", '"', "\\", "/", "\n", "\t", "\0", "\u00e9", "\u2603", "\U0001f600", ":{,"]


def random_string(rng):
    return "".join(rng.choices(CHARACTERS, k=rng.choice([0, 1, 1, 2, 3, 40])))


def random_value(rng, depth):
    choice = rng.randrange(6 if depth else 4)
    if choice < 2:
        return random_string(rng)
    if choice < 4:
        return rng.choice([0, -7, 2.5, 1e300, 10**30, True, False, None, float("-inf")])
    if choice == 4:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    return {name: random_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}


def random_lines(rng, count):
    """Most have the shape of the line before, as in real files."""
    for _ in range(count // 4):
        names = rng.sample(NAMES, rng.randrange(2, 7))
        style = {"separators": rng.choice([(",", ":"), (", ", ": "), (" ,\t", " : ")])}
        for _ in range(4):
            record = {name: random_value(rng, 2) for name in names}
            if "meta" in record and rng.random() < 0.8:
                record["meta"] = {"x": random_value(rng, 1), "url": random_string(rng)}
            yield json.dumps(record, ensure_ascii=rng.random() < 0.5, **style)


def mutated(rng, line):
    at = rng.randrange(len(line))
    added = rng.choice(["", "", *'{}[]",:\\u0e-.+ \t', "\\ud83d", '"url":1,', "null", "NaN"])
    return line[:at] + added + line[at + rng.randrange(2) :]


class Literal(str):
    """A number as it was written."""


def value_at(line, path):
    """None if the line is invalid, and "" for a field without a value."""
    try:
        value = json.loads(line, parse_int=Literal, parse_float=Literal, parse_constant=Literal)
    except ValueError:
        return None
    for step in path.split("."):
        if not isinstance(value, dict) or step not in value:
            return None
        value = value[step]
    return "" if value is None or (isinstance(value, Literal) and value == "NaN") else value


def is_scalar(value):
    return not isinstance(value, dict | list)


def key_of(value):
    return json.dumps(value) if isinstance(value, bool) else str(value)


@pytest.mark.parametrize("fields", ["url", "meta.url", "u\u00e9", "url,meta.url"])
@pytest.mark.parametrize("threads", [1, 2])
def test_keys_and_errors_are_those_of_pythons_json(fields, threads):
    rng = random.Random(fields)
    given, expected, seen, invalid = [], [], set(), 0
    for whole in random_lines(rng, 20_000):
        line = mutated(rng, whole) if rng.random() < 0.3 else whole
        values = [value_at(line, path) for path in fields.split(",")]
        if not all(map(is_scalar, values)):
            continue
        given.append(line)
        key = tuple(map(key_of, values))
        invalid += None in values
        if None in values or not any(key) or key not in seen:
            expected.append(line)
        if None not in values:
            seen.add(key)
    assert min(invalid, len(seen), len(given) - len(expected)) > 500
    write("a.jsonl", lines(given))
    result = run(f"dedup --threads {threads} --skip-invalid -f {fields} a.jsonl")
    assert result.stdout == lines(expected)
    assert f" {invalid:,} lines had no valid key".encode() in result.stderr


def test_the_key_is_the_unescaped_value():
    values = ["\u00e9", 'a"/\\\b\f\t', "\U0001f600", "x" * 100 + "\u2603"]
    write("a.jsonl", lines(json.dumps({"k": value}).replace("/", "\\/") for value in values))
    output("create s.bsf -f k a.jsonl")
    assert output("check s.bsf", lines([*values, "\\u00e9"])) == lines(values)


@pytest.mark.parametrize(
    ("options", "distinct", "repeats"),
    [
        ("-f a", ['{"a":1}', '{"a":1.0}', '{"a":"\\ud800"}', '{"a":"\\ud801"}'], ['{"a":"1"}']),
        ("-f a", ['{"a":1,"a":2}', '{"a":1}'], ['{"\\u0061":2}']),
        ("-f a", ['{"a":["x y",{}]}', '{"a":["x","y"]}'], ['{"a": [ "\\u0078 y", { } ]}']),
        ("-f a.1", ['{"a":[0,1]}', '{"a":[0,2]}'], ['{"a":{"1":2}}']),
        ("-f 'a\\.b'", ['{"a.b":1,"a":{"b":3}}', '{"a.b":2,"a":{"b":3}}'], ['{"a.b":2}']),
        ("-f a,b", ['{"a":"x\\t","b":"y"}', '{"a":"x","b":"\\ty"}'], ['{"b":"y","a":"x\\t"}']),
        ("--format jsonl", ['{"a":"x y"}', '["x\\",\\"y"]', '["x","y"]'], ['{ "a": "x y" }']),
        ("-f u --keys url", ['{"u":"http://a.example/"}'], ['{"u":"HTTP:\\/\\/A.example#x"}']),
    ],
)
def test_what_counts_as_one_key(options, distinct, repeats):
    assert output(f"dedup {options}", lines(distinct + repeats)) == lines(distinct)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"text":"\\"url\\": 1","meta":{"url":1}}', "has no field 'url'"),
        ('{"url":"a",}', "is not valid JSON at byte 12"),
        ('{"url":"a"} {"url":"b"}', "more text follows"),
        ('{"url":"a', "the line ends before its value does"),
        ('[{"url":"a"}]', "jq -c"),
        ("{", "one object on each line"),
        ('{"url":1,"x":' + "[" * 512 + "]" * 512 + "}", "limit of 512"),
        ('{"url":' + "[" * 1_000_000, "limit of 512"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_named(line, words):
    good = '{"url":1,"x":' + "[" * 511 + "]" * 511 + "}"
    write("a.jsonl", lines([good, "", line]))
    assert refused("dedup -f url a.jsonl", "a.jsonl: line 3:", words) == lines([good])


def test_lines_print_unchanged():
    given = b'\xef\xbb\xbf {"a" : "\\u00e9" }\r\n{"a":"\xc3\xa9"}\r\n{"a":"\xff"}\r\n'
    assert output("dedup -f a", given) == given.replace(b'{"a":"\xc3\xa9"}\r\n', b"")
