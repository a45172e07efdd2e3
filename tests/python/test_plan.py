import json

import pytest
from bitsift import BloomFilter, FullError, plan
from support import output


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({"capacity": 1e6, "error_rate": 0.01}, "-n 1M -p 1%"),
        ({"max_bytes": 10**6, "error_rate": 1e-4, "grow": False}, "-m 1MB -p 1e-4 --no-grow"),
        (
            {"capacity": 1000, "error_rate": 0.01, "layout": "classic"},
            "-n 1k -p 1% --layout classic",
        ),
        ({"capacity": 1e5, "layout": "table", "keys": "int"}, "-n 100k --layout table --keys int"),
        ({"window_keys": 1e5, "refresh": True}, "--window-keys 100k --refresh"),
    ],
)
def test_a_plan_is_the_tools_and_is_what_gets_made(arguments, options):
    planned, made = plan(**arguments), BloomFilter(**arguments).info
    by_tool = json.loads(output(f"plan --json {options}"))
    assert (planned.structure, planned.expected_drops) == (
        made.structure,
        by_tool["expected_drops"],
    )
    for name in ("capacity", "error_rate", "bytes"):
        assert getattr(planned, name) == getattr(made, name) == by_tool[name]


def test_a_plan_needs_no_memory_and_fails_as_the_filter_would():
    assert 1.2e12 < plan(1e12, 0.01).bytes < 1.3e12
    with pytest.raises(FullError):
        plan(1e9, 0.01, max_bytes=1000)
    with pytest.raises(ValueError, match="max_bytes is needed"):
        plan(grow=False)


def test_the_tools_spellings_are_refused_by_name():
    with pytest.raises(TypeError, match="capacity must be a number"):
        plan("1M")
    with pytest.raises(TypeError, match="error_rate must be a number"):
        BloomFilter(error_rate="1%")
