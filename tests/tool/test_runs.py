"""--paragraphs and --ngram, against sets of tuples."""

import csv
import io
import json

import pytest
from support import info, lines, output, read, refused, run
from texts import Model, Writer, json_lines, texts_in

WAYS = {
    "--paragraphs": {"paragraphs": True},
    "--ngram 13": {"ngram": 13},
    "--ngram 13 --paragraphs": {"ngram": 13, "paragraphs": True},
    "--ngram 3 --overlap 0.3": {"ngram": 3, "overlap": 0.3},
    "--ngram 5 --overlap 0 --paragraphs": {"ngram": 5, "overlap": 0, "paragraphs": True},
}
each_way = pytest.mark.parametrize("way", WAYS)


def rests_of(way, texts):
    return list(map(Model(**WAYS[way]).rest_of, texts))


@each_way
@pytest.mark.parametrize("escapes", [True, False])
def test_json_keeps_every_other_byte(way, escapes):
    texts = Writer(1).corpus(400)

    def record(number, text):
        field = json.dumps(text, ensure_ascii=escapes).replace("/", "\\/")
        field = field.replace("\\r\\n", "\\u000d\\u000A") if number % 3 == 0 else field
        return f'{{ "text":"a\\nb", "n" : 1.0e{number},"m": {{"text": {field}}} , "z":"\\u00e9"}}\r'

    rests = rests_of(way, texts)
    assert 20 < rests.count(None) < 450
    kept = output(f"dedup {way} -f m.text --dropped out", lines(map(record, range(999), texts)))
    assert kept == lines(record(n, rest) for n, rest in enumerate(rests) if rest is not None)
    assert read("out") == lines(record(n, texts[n]) for n, rest in enumerate(rests) if rest is None)
    output(f"dedup {way} -f m.text -v --dropped others", lines(map(record, range(999), texts)))
    assert read("others") == kept


@each_way
@pytest.mark.parametrize("delimiter", ",\t")
def test_csv(way, delimiter):
    def table(texts):
        out = io.StringIO()
        rows = [[n, 'a "b"\nc', text, "d"] for n, text in enumerate(texts) if text is not None]
        csv.writer(out, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [["id", "a", "text", "z"], *rows]
        )
        return out.getvalue().encode()

    texts = Writer(2).corpus(400)
    assert output(f"dedup {way} -f text", table(texts)) == table(rests_of(way, texts))


@each_way
def test_plain_records(way):
    texts = [text.rstrip("\r") for text in Writer(3).corpus(200)]
    kept = output(f"dedup {way} -z", "".join(f"{text}\0" for text in texts).encode())
    assert kept.decode().split("\0")[:-1] == [r for r in rests_of(way, texts) if r is not None]
    rows = [line for text in texts for line in text.replace("\r", "").split("\n")]
    expected = [rest for rest in rests_of(way, rows) if rest is not None]
    assert output(f"dedup {way}", lines(rows)) == lines(expected)


def test_paragraphs_are_counted_and_a_record_can_repeat_its_own():
    long = "one two three four five"
    texts = [f"{long}\nshort\n{long}\nshort", f"\n{long}\n \n", "short", "short"]
    result = run("dedup --paragraphs -f text --stats", json_lines(texts))
    assert texts_in(result.stdout) == [f"{long}\nshort\nshort", "short", "short"]
    assert b"3 paragraphs, 2 seen before" in result.stderr
    stats = json.loads(run("dedup --paragraphs -f text --stats --json", json_lines(texts)).stderr)
    assert (stats["paragraphs"], stats["repeated_paragraphs"], stats["dropped"]) == (3, 2, 1)


@pytest.mark.parametrize("overlap", ["", "--overlap 0"])
def test_a_text_does_not_match_itself(overlap):
    writer = Writer(4)
    texts = [" ".join([writer.text(period)] * (400 // period)) for period in (1, 2, 7, 30)]
    assert output(f"dedup --ngram 13 {overlap}", lines(texts * 2)) == lines(texts)


def test_the_share_must_be_over_the_overlap():
    writer = Writer(5)
    for shared, is_kept in [(80, True), (81, False)]:
        first = writer.words(112)
        second = first[: shared + 12] + writer.words(100 - shared)
        data = lines([" ".join(first), " ".join(second)])
        assert output("dedup --ngram 13", data).count(b"\n") == 1 + is_kept


@pytest.mark.parametrize(("ngram", "overlap"), [(1, 0.8), (2, 0.5), (3, 0.8), (5, 0.6), (3, 1)])
def test_short_texts_that_share_much_are_judged_exactly_while_the_set_is_nearly_empty(
    ngram, overlap
):
    writer = Writer(9)
    words = writer.words(400)
    starts = [(writer.randrange(390), writer.randint(1, 10)) for _ in range(600)]
    texts = [" ".join(words[at : at + size] + writer.words(at % 2)) for at, size in starts]
    model = Model(ngram=ngram, overlap=min(overlap, 0.999))
    expected = [text for text in texts if model.rest_of(text)]
    assert output(f"dedup --ngram {ngram} --overlap {overlap}", lines(texts)) == lines(expected)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (b'{"a": "b"}\n', "--ngram 13", "pick the field with -f"),
        (b'{"a": "b"}\n', "--near", "pick the field with -f"),
        (b'{"a": "b"}\n', "--paragraphs --format jsonl", "one field"),
        (b'{"a": "b", "c": "d"}\n', "--paragraphs -f a,c", "one field"),
        (b"a,c\n1,2\n", "--paragraphs --format csv --header", "one field"),
        (b"a,c\x001,2\0", "--paragraphs -z -f a", "-z"),
        (b'{"a": ["b"]}\n', "--paragraphs -f a", "needs a string"),
    ],
)
def test_a_list_that_has_no_one_text_is_refused(data, options, words):
    assert refused(f"dedup {options}", words, data=data) == b""


# ---- Test questions ----


def planted(writer, question):
    return f"{writer.text(300)} {question} {writer.text(300)}"


def test_check_finds_any_run_and_explains_it():
    writer = Writer(6)
    questions = [writer.text(count) for count in (13, 14, 60)]
    said = run("create --ngram 13 -f text s.bsf", json_lines([*questions, "Too short?", "?"]))
    assert b"2 records had a text of fewer than 13 words" in said.stderr
    words = questions[2].split()
    leaks = [
        planted(writer, part.upper().replace(" ", ",\n"))
        for part in (*questions, " ".join(words[9:22]))
    ]
    clean = [planted(writer, " ".join(words[:12])), planted(writer, "too short")]
    found = output("check -f text s.bsf", json_lines([*leaks, *clean, "too short"]))
    assert texts_in(found) == [*leaks, "too short"]
    twice = lines([planted(writer, questions[0]) + " " + planted(writer, questions[1])])
    assert output("check --explain --format lines s.bsf", twice).split(b"\t")[1:] == [
        b"words",
        f"{questions[0]} | {questions[1]}\n".encode(),
    ]
    most = json_lines([f"{questions[2]} and so on", *leaks])
    assert len(texts_in(output("check -f text --overlap 0.5 s.bsf", most))) == 1


def test_several_fields_keep_their_words_and_each_can_be_short():
    question = "\t".join(Writer(7).words(13))
    records = [{"q": question, "a": answer} for answer in ("x\\y", question, None)]
    said = run("create --ngram 13 -f q,a s.bsf", lines(map(json.dumps, records))).stderr
    assert b"1 record had a text of fewer than 13 words" in said
    assert output("check --format lines s.bsf", lines([f"so {question}"]))


def test_check_on_the_state_of_a_dedup_says_what_it_can_find():
    writer = Writer(8)
    texts = [writer.text(count) for count in (3, 14, *[500] * 40)]
    output("dedup --ngram 13 -n 20000 -s s.bsf", lines(texts))
    assert info("s.bsf")["shortest_match"] == 21
    leak = planted(writer, " ".join(texts[2].split()[:21]))
    result = run("check s.bsf", lines([*texts, leak, *(writer.text(500) for _ in range(300))]))
    assert result.stdout == lines([*texts, leak]) and b"21 words or more" in result.stderr
    assert output("check --overlap 0.8 s.bsf", lines([*texts, leak])) == lines(texts)
    refused("check --overlap 0.1 s.bsf", "too loosely", data=b"a\n")
    output("create --force s.bsf -", lines(texts[1:]))
    assert info("s.bsf")["shortest_match"] == 13
