"""What a word is. In a set of runs of one word, --explain shows every word of a text."""

import random
import sys
import unicodedata

import pytest
from support import lines, output, run, write
from texts import Writer, json_lines, texts_in, words_of

pytestmark = pytest.mark.skipif(
    unicodedata.unidata_version != "14.0.0", reason="the model needs Python 3.11's Unicode"
)


def assert_same_words(texts):
    write("texts", "".join(f"{text}\0" for text in texts).encode(errors="surrogateescape"))
    run("create --force --ngram 1 -z --raw --format lines s.bsf texts")
    rows = output("check --explain -z --raw --format lines s.bsf texts").split(b"\0")[:-1]
    for text, row in zip(texts, rows, strict=True):
        found = row.rpartition(b"\t")[2].strip(b'"').decode(errors="surrogateescape")
        assert found.split(" ") == (words_of(text) or [""]), ascii(text)


def test_examples():
    assert words_of("It's 2 O'CLOCK, na\u00efve_Stra\u00dfe!") == [
        "it", "s", "2", "o", "clock", "na\u00efve", "stra\u00dfe",
    ]  # fmt: skip
    assert words_of("东京ではiPhone12を") == ["东", "京", "で", "は", "iphone12", "を"]
    assert words_of("กินข้าว ๑๒") == ["กิ", "น", "ข้", "า", "ว", "๑๒"]
    assert words_of("한국어 문장") == ["한국어", "문장"] and words_of("\u2764\ufe0f") == []


@pytest.mark.slow
def test_every_character():
    codes = [code for code in range(1, sys.maxunicode + 1) if not 0xD800 <= code < 0xE000]
    codes = [code for code in codes if code < 0x21000 or code % 97 == 0 or code >> 12 == 0xE0]
    pieces = [f"a{chr(code)}b {chr(code)} " for code in codes]
    assert_same_words(["".join(pieces[at : at + 500]) for at in range(0, len(pieces), 500)])


@pytest.mark.parametrize("kernel", ["portable", "avx2", "avx512"])
def test_words_of_any_length_at_any_place(monkeypatch, kernel):
    monkeypatch.setenv("BITSIFT_KERNEL", kernel)
    rng = random.Random(1)
    parts = [*"aZ9 \n-@[`{/:", "word", "x" * 15, "\u0416", "\u023a", "\u0301", "中", "\u3002", "𠀀"]
    texts = ["".join(rng.choices(parts, k=rng.randint(1, 1500))) for _ in range(60)]
    texts += [" " * gap + "y" * size for gap in (0, 2040) for size in (8, 16, 17, 64, 2048, 5000)]
    assert_same_words([*texts, "a " * 3000])


def test_texts_in_another_encoding_are_not_judged_by_their_digits():
    writer = Writer(1)
    texts = [f"1 2 3 4 5 6 7 8 9 {writer.chinese(40)} ".encode("gbk") for _ in range(50)]
    data = b"".join(text + b"\n" for text in texts)
    assert output("dedup --paragraphs", data * 2) == data


@pytest.mark.parametrize("way", ["--near", "--ngram 13", "--ngram 13 --paragraphs"])
@pytest.mark.parametrize("escapes", [True, False])
def test_chinese_and_japanese(way, escapes):
    writer = Writer(2)
    kana = "".join(writer.choices([chr(code) for code in range(0x3041, 0x3097)], k=600))
    first = [writer.chinese(600), kana, writer.chinese(600)]
    edited = [text[:300] + "改。" + text[301:] for text in first]
    data = json_lines(first + edited, ensure_ascii=escapes)
    assert texts_in(output(f"dedup -f text {way}", data)) == first


@pytest.mark.parametrize("way", ["--near", "--ngram 13"])
def test_short_texts_are_compared_whole_and_those_without_words_by_their_bytes(way):
    new = ["one", "one two", "two one", "!!!", "???", "\u2764\ufe0f", "\u263a\ufe0f", "", " "]
    assert output(f"dedup {way}", lines([*new, "ONE, two!", *new])) == lines(new)
