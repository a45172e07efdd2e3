"""--near, against exact Jaccard similarity."""

import json
import math

import pytest
from support import info, lines, output, refused
from texts import Writer, jaccard


def pairs_at(writer, similarity, count, runs):
    """The second of each has the first's start, and then words of its own."""
    shared = round(2 * runs * similarity / (1 + similarity))
    for _ in range(count):
        first = writer.words(runs + 4)
        yield " ".join(first), " ".join(first[: shared + 4] + writer.words(runs - shared))


@pytest.mark.parametrize("similarity", [0.5, 0.7, 0.8, 0.9])
@pytest.mark.parametrize("runs", [18, 90])
def test_the_share_of_pairs_that_are_caught_follows_the_curve(similarity, runs):
    count, writer = 1500, Writer(1)
    plan = json.loads(output(f"plan --json --similarity {similarity}"))
    for level in (similarity, similarity - 0.15, similarity - 0.3):
        pairs = list(pairs_at(writer, level, count, runs))
        chance = 1 - (1 - jaccard(*pairs[0]) ** plan["rows"]) ** plan["bands"]
        data = lines(text for pair in pairs for text in pair)
        dropped = output(f"dedup -v --near --similarity {similarity}", data).decode().splitlines()
        assert set(dropped) <= {second for _, second in pairs}
        assert abs(len(dropped) - count * chance) < 4 * math.sqrt(count * chance * (1 - chance)) + 1


def test_plan_keeps_both_promises_at_every_similarity():
    for percent in range(50, 101):
        plan = json.loads(output(f"plan --json --near --similarity {percent}%"))
        at, below = (
            1 - (1 - (s / 100) ** plan["rows"]) ** plan["bands"] for s in (percent, percent - 30)
        )
        assert at >= 0.9 and below <= 0.06 and plan["bands"] * plan["rows"] <= 560
    plan = json.loads(output("plan --json --near -n 1B"))
    assert (plan["bands"], plan["rows"], plan["capacity"]) == (14, 8, 10**9)
    assert plan["bytes"] < 130e9 and plan["error_rate"] == 1e-9
    curve = {point["similarity"]: point["caught"] for point in plan["curve"]}
    assert curve[0.8] == pytest.approx(1 - (1 - 0.8**8) ** 14)


def test_a_chain_of_edits_is_followed():
    writer = Writer(2)
    versions = [writer.text(1000)]
    for _ in range(60):
        versions.append(writer.edited(versions[-1], 3))
    assert jaccard(versions[0], versions[-1]) < 0.3
    assert output("dedup --near", lines(versions)) == lines(versions[:1])


def test_check_finds_similar_texts():
    writer = Writer(3)
    texts = [writer.text(400) for _ in range(50)]
    output("create --near s.bsf -", lines(texts))
    edited = [writer.edited(text, 1) for text in texts]
    assert output("check s.bsf", lines([*edited, writer.text(400)])) == lines(edited)
    assert output("check --explain s.bsf", lines(edited[:1])).endswith(b"\tsimilar\t\n")
    assert info("s.bsf")["count"] == 50


def test_a_window_forgets_a_text(monkeypatch):
    writer = Writer(4)
    text = writer.text(400)
    for seconds, expected in [(0, 1), (3000, 0), (9000, 1)]:
        monkeypatch.setenv("BITSIFT_TIME", str(1_800_000_000 + seconds))
        data = lines([f"{text} {seconds}"])
        assert output("dedup --near --window 1h -s s.bsf", data) == data * expected


def test_a_window_of_keys_counts_texts():
    writer = Writer(5)
    first, others = writer.text(50), [writer.text(1 + n % 9) for n in range(1300)]
    assert output(
        "dedup -v --near --window-keys 1000", lines([first, *others[:999], first])
    ) == lines([first])
    assert output("dedup -v --near --window-keys 1000", lines([first, *others, first])) == b""


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--near --exact", "hashes of their words"),
        ("--ngram 13 --exact", "hashes of their words"),
        ("--paragraphs --exact", "hashes of their words"),
        ("--near --bitmap", "cannot be used with"),
        ("--near --ngram 13", "one after the other"),
        ("--near --paragraphs", "one after the other"),
        ("--near --keys url", "no other key kind"),
        ("--near --layout table", "blocked layout"),
        ("--ngram 5 --window 1h", "cannot have a window"),
        ("--overlap 0.5", "needs --ngram"),
        ("--near --overlap 0.5", "needs --ngram"),
        ("--similarity 0.3", "from 0.5 to 1"),
        ("--similarity 0", "from 0.5 to 1"),
        ("--similarity 80", "such as 0.8 or 80%"),
        ("--ngram 0", "from 1 to 100"),
        ("--ngram 13 -p 1e-20", "at least 1e-17"),
        ("--near --window 1h -p 1e-15", "too low"),
        ("--near -n 1M -m 10MB", "accept it with -p"),
    ],
)
def test_what_cannot_work_is_refused(options, words):
    assert refused(f"dedup {options}", words, data=b"a\n") == b""


def test_a_saved_set_keeps_its_way_to_compare():
    text = Writer(7).text(300)
    output("create --similarity 0.9 s.bsf -", lines([text]))
    for option in ("--similarity 0.8", "--ngram 5", "--paragraphs", "--overlap 0.5"):
        refused(f"check s.bsf {option}", "near copies at a similarity of 0.9", data=b"a\n")
    output("create plain.bsf -", b"a\n")
    refused("dedup --near -s plain.bsf", "whole keys", data=b"a\n")
    refused("merge both.bsf s.bsf plain.bsf", "compare texts in different ways")
    refused("allow s.bsf -k a", "no allowlist")
    output("create --force s.bsf -", lines([text]))
    assert output("dedup -i --near -s s.bsf", lines([f"{text} more"])) == b""
    assert info("s.bsf")["similarity"] == 0.9
