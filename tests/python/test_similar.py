"""Texts are compared as the tool compares them."""

import io
import pickle

import bitsift
import pytest
from bitsift import BloomFilter, Guard
from support import output, run, write
from texts import Model, Writer, json_lines, texts_in

WAYS = {
    "--near": {"near": True},
    "--similarity 0.6": {"similarity": 0.6},
    "--paragraphs": {"paragraphs": True},
    "--ngram 13": {"ngram": 13},
    "--ngram 5 --overlap 0 --paragraphs": {"ngram": 5, "overlap": 0, "paragraphs": True},
}
TEXTS = Writer(1).corpus(300)


@pytest.mark.parametrize("way", WAYS)
def test_every_front_end_keeps_the_same_records(way):
    write("in.jsonl", json_lines(TEXTS))
    expected, kept = output(f"dedup {way} -f text in.jsonl"), io.BytesIO()
    result = bitsift.dedup("in.jsonl", field="text", output=kept, **WAYS[way])
    assert kept.getvalue() == expected and result.dropped > 20
    seen = BloomFilter(**WAYS[way])
    mask = list(seen.new_mask(TEXTS))
    assert [b'{"id": %d,' % n in expected for n in range(len(TEXTS))] == mask
    assert list(map(BloomFilter(**WAYS[way]).add, TEXTS)) == mask
    copy = pickle.loads(pickle.dumps(seen))
    assert all(copy.contains_mask(TEXTS)) and copy.info == seen.info == seen.copy().info
    assert bitsift.check(copy, "in.jsonl", field="text").kept == len(TEXTS)


def test_a_filter_of_questions_finds_them_in_documents():
    writer = Writer(2)
    question = writer.text(20)
    document = f"{writer.text(500)} {question.upper()}!"
    run("create --ngram 13 s.bsf -", question.encode())
    with BloomFilter.open("s.bsf", ngram=13) as questions:
        assert document in questions and writer.text(500) not in questions
        assert questions.explain(document) == (True, "words", question.encode())
    with BloomFilter.open("s.bsf", overlap=0.5) as questions:
        assert document not in questions and question in questions
    with pytest.raises(ValueError, match="contradicts"):
        BloomFilter.open("s.bsf", near=True)


@pytest.mark.filterwarnings("error")
def test_short_questions_are_reported():
    writer, questions = Writer(5), BloomFilter(ngram=13)
    with pytest.warns(bitsift.BitsiftWarning, match="^2 of the texts had too few words"):
        questions.update(map(writer.text, [13, 12, 40]), ["Why?"])
    questions.update([writer.text(13)])
    questions.add("Why not?")
    assert questions.short_texts == 3
    BloomFilter(near=True).update(["Why?"])


def test_a_rollback_keeps_the_way_to_compare():
    first, second = Writer(3).text(99), Writer(4).text(99)
    with BloomFilter.open("s.bsf", "c", near=True) as seen:
        seen.add(first)
        seen.commit()
        seen.add(second)
        seen.rollback()
        assert f"{first} too" in seen and second not in seen


def test_cut_repeats():
    seen, model = BloomFilter(paragraphs=True), Model(paragraphs=True)
    assert list(map(seen.cut_repeats, TEXTS)) == list(map(model.rest_of, TEXTS))
    assert seen.cut_repeats(b"a b c d \xff\nz\nA b c d \xff") == b"a b c d \xff\nz"
    kept = output("dedup --paragraphs -f text", json_lines(TEXTS))
    assert texts_in(kept) == list(
        filter(None, map(BloomFilter(paragraphs=True).cut_repeats, TEXTS))
    )
    with pytest.raises(ValueError, match="paragraphs=True"):
        BloomFilter(near=True).cut_repeats("a")


def test_what_cannot_work_is_refused():
    for options, words in [
        ({"near": True, "ngram": 3}, "one after the other"),
        ({"near": True, "keys": "url"}, "key kind"),
        ({"similarity": 0}, "0.5 to 1"),
        ({"overlap": 0.5}, "needs ngram"),
        ({"ngram": 13, "overlap": 80}, "0 to 1"),
    ]:
        with pytest.raises(ValueError, match=words):
            BloomFilter(**options)
    for options in ({"near": 0.9}, {"ngram": True}):
        with pytest.raises(TypeError):
            BloomFilter(**options)
    with pytest.raises(ValueError, match="compares texts"):
        Guard(BloomFilter(near=True), str)
    with pytest.raises(ValueError, match="no allowlist"):
        BloomFilter(near=True).allow("a")
    assert bitsift.plan(1e9, near=True).bytes < 130e9
