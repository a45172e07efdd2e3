"""What 0.1 stored opens with the same answers, takes more keys, and merges with new sets."""

import json
import re
import shutil
import subprocess

import pytest
from format_reader import SavedSet
from sets import FILES, MEMBERS, OPTIONS, OTHERS, keys, yes_numbers
from support import BUILD, info, read, run

RECORDED = json.loads((FILES / "answers.json").read_text())
MORE = range(10_000, 10_500)


@pytest.fixture(params=OPTIONS)
def name(request, scratch_directory):
    shutil.copy(FILES / f"{request.param}.bsf", "old.bsf")
    return request.param


def found(path, name, numbers):
    answers = run(f"check --answers {path}", keys(name, [*numbers, MEMBERS[1]])).stdout
    return yes_numbers(answers[:-2], numbers)


def members(name):
    """A filter has its first key on the allowlist."""
    return list(MEMBERS if name == "bitmap" else MEMBERS[1:])


def test_it_opens_with_the_same_answers(name):
    run("verify old.bsf")
    expected = members(name) + RECORDED[name]["false_positives"]
    assert found("old.bsf", name, [*MEMBERS, *OTHERS]) == expected
    today, then = info("old.bsf"), dict(RECORDED[name]["info"])
    if name == "bitmap":  # it now has a wider range, in less memory
        assert today["capacity"] > then.pop("capacity") and today["bytes"] < then.pop("bytes")
    assert {field: today[field] for field in then} == then


def test_it_takes_more_keys_and_grows(name):
    more = MORE if name in ("fixed", "classic") else range(10_000, 80_000)
    run("add old.bsf", keys(name, more))
    run("verify old.bsf")
    expected = [*members(name), *more]
    assert found("old.bsf", name, expected) == expected
    assert info("old.bsf")["current_error_rate"] <= RECORDED[name]["info"]["error_rate"]


@pytest.mark.parametrize("inputs", ["old.bsf new.bsf", "new.bsf old.bsf"])
def test_it_merges_with_a_set_made_today(name, inputs):
    run(f"create {OPTIONS[name]} new.bsf -", keys(name, MORE))
    run(f"merge both.bsf {inputs}")
    run("add both.bsf", keys(name, OTHERS[:100]))
    expected = [*members(name), *MORE, *OTHERS[:100]]
    assert found("both.bsf", name, expected) == expected
    assert info("both.bsf")["current_error_rate"] <= RECORDED[name]["info"]["error_rate"]


@pytest.mark.parametrize("name", ["grown", "tight", "int"], indirect=True)
def test_the_format_document_is_enough_to_read_old_and_new_stages(name):
    run(f"create {OPTIONS[name]} new.bsf -", keys(name, MORE))
    run("merge both.bsf old.bsf new.bsf")
    saved, asked = SavedSet(read("both.bsf")), [*MEMBERS[:300], *OTHERS[:1000], *MORE]
    listed = [n for n in asked if keys(name, [n])[:-1] in saved]
    assert listed == found("both.bsf", name, asked)


def test_a_changed_file_has_a_version_that_0_1_refuses(name):
    run("add old.bsf", keys(name, MORE))
    for root in (0, 4096):
        assert int.from_bytes(read("old.bsf")[root + 8 : root + 12], "little") > 2


def test_every_released_function_is_still_exported():
    header = re.sub(r"/\*.*?\*/", "", (FILES.parent / "bitsift.h").read_text(), flags=re.DOTALL)
    released = set(re.findall(r"\b(bitsift_\w+)\(", header))
    table = subprocess.check_output(["nm", "-D", "--defined-only", "-j", BUILD / "libbitsift.so"])
    assert len(released) == 94 and released <= set(table.decode().split())
