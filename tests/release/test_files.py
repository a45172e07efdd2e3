"""What each release stored gives the same answers, takes more keys, and merges with new sets."""

import json
import shutil
import subprocess

import pytest
from format_reader import SavedSet
from frozen_edits import EDITED
from sets import MEMBERS, OPTIONS, OTHERS, STATES, TIME, answers_to_probes, files, found, keys
from support import BUILD, ROOT, info, read, run

FORMAT_VERSIONS = {"0.1": 2, "0.2": 3}
FROZEN = [(release, name) for release in OPTIONS for name in OPTIONS[release]]
MERGEABLE = [each for each in FROZEN if not each[1].startswith(("window", "redisbloom"))]
MORE = range(10_000, 10_500)


each_set = pytest.mark.parametrize(("release", "name"), FROZEN)


@pytest.fixture
def recorded(release, name, scratch_directory, monkeypatch):
    """What the release said of the set, which is now in old.bsf."""
    monkeypatch.setenv("BITSIFT_TIME", str(TIME))
    shutil.copy(files(release) / f"{name}.bsf", "old.bsf")
    return json.loads((files(release) / "answers.json").read_text())[name]


def assert_rate_holds(path, recorded):
    promised = recorded["info"]["error_rate"] + recorded["info"].get("imported_error_rate", 0)
    assert info(path)["current_error_rate"] <= promised


def create_like(release, name):
    old_rule = {"url": "--url-rule drop-routes", "url-rules": "--url-rule any-line"}.get(name, "")
    run(f"create {OPTIONS[release][name]} {old_rule} new.bsf -", keys(name, MORE))


def members(name):
    """A filter has its first key on the allowlist."""
    return list(MEMBERS if name == "bitmap" else MEMBERS[1:])


@each_set
def test_it_opens_with_the_same_answers(release, name, recorded):
    run("verify old.bsf")
    expected = members(name) + recorded["false_positives"]
    assert found("old.bsf", name, [*MEMBERS, *OTHERS]) == expected
    today, then = info("old.bsf"), dict(recorded["info"])
    then["structure"] = then.get("layout", then["structure"])  # it was "bloom" for three layouts
    if (release, name) == ("0.1", "bitmap"):  # it now has a wider range, in less memory
        assert today["capacity"] > then.pop("capacity") and today["bytes"] < then.pop("bytes")
    if name == "redisbloom":  # the rate of the same bits now has a finer model
        then["current_error_rate"] = pytest.approx(then["current_error_rate"], rel=0.01)
    assert {field: today[field] for field in then} == then


@each_set
@pytest.mark.slow
def test_it_takes_more_keys_and_grows(name, recorded):
    more = MORE if name in ("fixed", "classic", "window-keys") else range(10_000, 80_000)
    run("add old.bsf", keys(name, more))
    run("verify old.bsf")
    expected = [*members(name), *more]
    assert found("old.bsf", name, expected) == expected
    assert_rate_holds("old.bsf", recorded)


@pytest.mark.parametrize("inputs", ["old.bsf new.bsf", "new.bsf old.bsf"])
@pytest.mark.parametrize(("release", "name"), MERGEABLE)
def test_it_merges_with_a_set_made_today(release, name, recorded, inputs):
    create_like(release, name)
    run(f"merge both.bsf {inputs}")
    run("add both.bsf", keys(name, OTHERS[:100]))
    expected = [*members(name), *MORE, *OTHERS[:100]]
    assert found("both.bsf", name, expected) == expected
    assert_rate_holds("both.bsf", recorded)


@pytest.mark.parametrize("name", ["grown", "tight", "int"])
@pytest.mark.parametrize("release", OPTIONS)
def test_the_format_document_is_enough_to_read_old_and_new_stages(release, name, recorded):
    create_like(release, name)
    run("merge both.bsf old.bsf new.bsf")
    saved, asked = SavedSet(read("both.bsf")), [*MEMBERS[:300], *OTHERS[:1000], *MORE]
    listed = [n for n in asked if keys(name, [n])[:-1] in saved]
    assert listed == found("both.bsf", name, asked)


@each_set
def test_a_changed_file_has_a_version_that_its_release_refuses(release, name, recorded):
    run("add old.bsf", keys(name, MORE))
    for root in (0, 4096):
        assert (
            int.from_bytes(read("old.bsf")[root + 8 : root + 12], "little")
            > FORMAT_VERSIONS[release]
        )


@pytest.mark.parametrize(("release", "name"), [("0.2", "window")])
def test_a_window_still_forgets_on_time(name, recorded, monkeypatch):
    monkeypatch.setenv("BITSIFT_TIME", str(TIME + 3600))
    assert found("old.bsf", name, MEMBERS) == members(name)
    monkeypatch.setenv("BITSIFT_TIME", str(TIME + 4500))
    assert run("check old.bsf", keys(name, MEMBERS), status=1).stdout == b""


@pytest.mark.parametrize("name", EDITED)
def test_keys_that_are_now_refused_or_read_otherwise_keep_their_answers(name):
    folder = files("0.2") / "edited"
    answers = json.loads((folder / "answers.json").read_text())[name]
    shutil.copy(folder / f"{name}.bsf", "old.bsf")
    assert answers_to_probes("old.bsf", name) == answers
    run("copy old.bsf copy.bsf")
    assert answers_to_probes("copy.bsf", name) == answers
    if name != "small-classic":  # which is full
        run("add old.bsf -k bob@new.example" if name == "mail" else "add old.bsf -k new.example")
        assert answers_to_probes("old.bsf", name) == answers


@pytest.mark.parametrize("name", STATES)
def test_a_state_still_knows_every_row_of_its_table(name):
    shutil.copytree(files("0.2") / "states", ".", dirs_exist_ok=True)
    arguments, header = f"dedup --state {name}.bsf {STATES[name]} people.csv", b"id,name,note\r\n"
    # With no options, 0.2 kept the lines of this row as two keys.
    torn = b'6,Max,"two\nlines"\r\n' if name == "plain" else b""
    assert run(arguments).stdout == header + torn
    with open("people.csv", "ab") as table:
        table.write(b"8,New,row\r\n")
    assert run(arguments).stdout.removeprefix(header) == b"8,New,row\r\n"


def test_every_released_function_is_still_exported():
    released = set((ROOT / "tests/release/0.2/symbols.txt").read_text().split())
    released -= {"bitsift_imitate", "bitsift_bitmap_waive_limit"}  # as the changelog says
    table = subprocess.check_output(["nm", "-D", "--defined-only", "-j", BUILD / "libbitsift.so"])
    assert released and released <= set(table.decode().split())
