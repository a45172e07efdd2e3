"""Frozen files of format versions 2 to 4. They must open, whole, in every later release."""

import itertools
import shutil

import pytest
from format_reader import SavedSet
from support import ROOT, info, lines, output, read, refused, run
from texts import json_lines

GOLDEN = ROOT / "tests/golden"
TEXTS = [f"{n} " + "\u00e9/x" * (n // 4) + "y" * (n % 4) for n in range(230)]
INTEGERS = [-(2**63), -1, 2**64 - 1, *range(0, 5000, 25)]

# Each file was given these keys in two commits. A filter then had the first one allowed.
MEMBERS = {
    "text-grown.bsf": TEXTS,
    "text-seeded.bsf": TEXTS,
    "int.bsf": INTEGERS,
    "text-0.3.bsf": TEXTS,
    "int-0.3.bsf": INTEGERS,
    "domain.bsf": [f"host{n}.xn--bcher-kva.example" for n in range(100)],
    "classic-chars.bsf": TEXTS,
    "classic-old-strategy.bsf": INTEGERS[3:],
    "classic-grown.bsf": TEXTS,  # imported with the first 100
    "table-grown.bsf": TEXTS,
    "table-int.bsf": INTEGERS,
    "window-keys.bsf": TEXTS,
    "redisbloom.bsf": TEXTS,  # RedisBloom took the first 100
    "bitmap.bsf": [*range(0, 70_000, 700), 2**42 - 1],
    "bitmap-packed.bsf": [*range(0, 60_000, 7), *range(130_000, 270_000), 2**50, 2**63 - 1],
}


@pytest.mark.parametrize("name", MEMBERS)
def test_a_frozen_file_opens_answers_and_takes_more_keys(name):
    shutil.copy(GOLDEN / name, name)
    members = MEMBERS[name]["bitmap" not in name :]
    output(f"verify --quiet {name}")
    assert output(f"check {name}", lines([*MEMBERS[name], *range(100_001, 100_100)])) == lines(
        members
    )
    new = "new.example" if name == "domain.bsf" else 100_001
    output(f"add --quiet {name} -k {new}")
    assert output(f"check {name}", lines([*members, new])) == lines([*members, new])


@pytest.mark.parametrize("name", [name for name in MEMBERS if "classic" not in name])
def test_the_format_document_is_enough_to_read_one(name):
    saved = SavedSet(read(GOLDEN / name))
    asked = lines([*MEMBERS[name], *range(100_001, 101_000)])
    answers = lines(int(key in saved) for key in asked.splitlines())
    assert answers == output(f"check --answers {GOLDEN / name}", asked)
    assert saved.sections > 1


@pytest.mark.parametrize("names", itertools.permutations(["int.bsf", "int-0.3.bsf"]))
def test_frozen_files_of_two_placements_merge(names):
    for name, key in zip(names, (100_001, 100_002), strict=True):
        shutil.copy(GOLDEN / name, name)
        output(f"add --quiet {name} -k {key}")
    output(f"merge --quiet both.bsf {' '.join(names)}")
    members = [*INTEGERS[1:], 100_001, 100_002]
    assert output("check both.bsf", lines([*members, 100_003])) == lines(members)


def test_frozen_parameters():
    found = info(GOLDEN / "text-grown.bsf")
    expected = {"stages": 3, "count": 230, "allowed": 1, "error_rate": 1e-6, "capacity": 640}
    assert {name: found[name] for name in expected} == expected


def test_frozen_files_of_other_versions_are_refused():
    refused(f"info {GOLDEN / 'version-1.bsf'}", "not a bitsift set")
    refused(f"info {GOLDEN / 'version-1000.bsf'}", "later version")


@pytest.mark.parametrize(("seconds", "forgotten"), [(0, 0), (3600, 0), (4500, 100), (6300, 230)])
def test_a_frozen_window_forgets_on_time(monkeypatch, seconds, forgotten):
    """It got 100 keys at first, and the others half an hour later. Its window is an hour."""
    now = 1798761600 + seconds
    monkeypatch.setenv("BITSIFT_TIME", str(now))
    expected = [index >= forgotten for index in range(len(TEXTS))]
    saved = SavedSet(read(GOLDEN / "window-hour.bsf"), now * 1000)
    assert [text.encode() in saved for text in TEXTS] == expected
    asking = f"check --quiet --answers {GOLDEN / 'window-hour.bsf'}"
    assert output(asking, lines(TEXTS), status=int(not any(expected))) == lines(map(int, expected))


# Each set was given these in two commits, with -f text.
DOCUMENTS = [
    *(
        " ".join(f"W{n}{'é' * (i % 11)}{i}" for i in range(n)) + f"\n{n}, end"
        for n in range(0, 40, 3)
    ),
    "东京の空は青い。Ελληνικά ΚΕΊΜΕΝΑ\nกินข้าว 12",
    "again " * 30,
    "?!",
]
COMPARISONS = {
    "near.bsf": "--near",
    "near-window.bsf": "--similarity 0.6 --window-keys 100 --seed 7",
    "paragraphs.bsf": "--paragraphs",
    "runs.bsf": "--ngram 13",
    "runs-compact.bsf": "--ngram 4 --paragraphs --overlap 0.7",
}


@pytest.mark.parametrize("name", COMPARISONS)
def test_a_frozen_set_of_texts_has_the_features_that_the_format_document_gives(name):
    saved = SavedSet(read(GOLDEN / name))
    features = {each for text in DOCUMENTS for each in saved.features(text)}
    assert all(each in saved for each in features) and saved.sections > 1
    assert not all(each in saved for each in saved.features("a text that nobody has added"))
    found = info(GOLDEN / name)
    assert found["count"] == pytest.approx(len(features) / (found["bands"] or 1), rel=0.02)

    shutil.copy(GOLDEN / name, name)
    new = json_lines(["a text that nobody has added"])
    run(f"add {COMPARISONS[name]} -f text {name}", new)
    known = json_lines(text.upper() for text in DOCUMENTS) + new
    assert output(f"check -f text {name}", known + json_lines(["another"])) == known
