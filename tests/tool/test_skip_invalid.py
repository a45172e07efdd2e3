"""--skip-invalid goes on past lines without a key, and loses none."""

import pytest
from support import info, lines, output, refused, run, write


@pytest.mark.parametrize("threads", [1, 3])
def test_dedup_prints_such_lines_in_their_places_and_shows_the_first(threads):
    rows = [
        f"{n}" if n % 1000 == 7 else f"{n},{n % 50_000 if n % 999 else 'x'}" for n in range(200_000)
    ]
    seen, expected, invalid = set(), [], []
    for number, row in enumerate(rows, 1):
        key = row.partition(",")[2]
        if not key.isdigit():
            invalid.append(number)
        if not key.isdigit() or key not in seen:
            expected.append(row)
        seen.add(key)
    dedup = f"dedup --threads {threads} --keys int -d , -f 2 {write('t', lines(rows))}"
    refused(dedup, "line 1:")
    result = run(f"{dedup} --skip-invalid")
    assert result.stdout == lines(expected)
    *shown, total = result.stderr.decode().splitlines()
    for message, number in zip(shown, invalid[:5], strict=True):
        assert f"t: line {number}:" in message
    assert f"{len(invalid)} lines had no valid key, and were printed unchecked" in total


def test_such_a_line_is_no_repeat_and_no_value_to_sort():
    assert run("dedup --keys int --skip-invalid -v", lines("1x1x")).stdout == b"1\n"
    assert run("dedup --bitmap --sort --skip-invalid", lines("2x12")).stdout == lines("x12")


def test_the_other_commands_skip_such_lines():
    write("a.jsonl", b'{"e":"a@x.example"}\n{"e":"nobody"}\n{}\n')
    for command in ("create s.bsf --layout table --keys email", "allow s.bsf", "add s.bsf"):
        result = run(f"{command} --skip-invalid -f e a.jsonl")
        assert b"2 lines had no valid key, and were skipped" in result.stderr
    assert run("check s.bsf --skip-invalid -f e --answers a.jsonl").stdout == lines("100")
    assert run("check s.bsf --skip-invalid -f e -v a.jsonl").stdout == b'{"e":"nobody"}\n{}\n'
    assert run("check s.bsf --skip-invalid -f e -vc a.jsonl").stdout == b"2\n"
    count = info("s.bsf")["count"]
    run("remove s.bsf --skip-invalid -f e a.jsonl")
    assert info("s.bsf")["count"] == count - 1


def test_damage_to_the_file_itself_is_still_an_error():
    refused("dedup --skip-invalid -d , -f 1", "never closed", data=b'a\n"b\nc\n')
    refused("dedup --skip-invalid -f k", "no column 'k'", data=b"a,b\n")
    assert output("dedup --skip-invalid", lines("aa")) == b"a\n"
