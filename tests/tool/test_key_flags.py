"""--ignore-case and --url-rule."""

import sys
import unicodedata

import pytest
from support import info, lines, output, refused

FLAGS = ["ignore_case", "sort_query", "drop_tracking", "keep_routes"]
URLS = [
    "https://a.example/?x=1&y=2",
    "https://a.example/?y=2&x=1",
    "https://a.example/?x=1&y=2&utm_source=mail",
    "https://a.example/?x=1&y=2#!/inbox",
]


def folded(letter):
    """Unicode's simple case folding, which never turns one letter into two."""
    return next(form for form in (letter.casefold(), letter.lower(), letter) if len(form) == 1)


def test_every_letter_folds_as_in_python():
    """The tool keeps to Unicode 14, so a later Python is asked only about older letters."""
    assigned = unicodedata if unicodedata.unidata_version == "14.0.0" else unicodedata.ucd_3_2_0
    letters = [
        chr(code)
        for code in range(ord(" "), sys.maxunicode + 1)
        if assigned.category(chr(code)) not in ("Cn", "Cs", "Co")
    ]
    first = {}
    for letter in letters:
        first.setdefault(folded(letter), letter)
    assert len(letters) - len(first) > 700
    assert output("dedup -i", lines(letters)) == lines(first.values())


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("sort-query", [0, 2, 3]),
        ("drop-tracking", [0, 1, 3]),
        ("drop-routes", [0, 1, 2]),
        ("keep-routes", [0, 1, 2, 3]),
        ("sort-query,keep-routes --url-rule drop-tracking", [0, 3]),
    ],
)
def test_url_rules(rules, kept):
    assert output(f"dedup --keys url --url-rule {rules}", lines(URLS)) == lines(
        URLS[n] for n in kept
    )


@pytest.mark.parametrize("how", ["", "--exact", "-s s.bsf", "--url-rule drop-tracking"])
@pytest.mark.parametrize("start", ["https://a.example/", "https://a.example/" + "long/" * 30])
def test_routes_and_text_beside_a_url_tell_lines_apart(start, how):
    ends = ["#/users/", "#!", "x,Issue #", "x#top\t", "?utm_source=x page "]
    data = lines(f"{start}{end}{number}" for end in ends for number in (1, 2))
    assert output(f"dedup --keys url {how}", data) == data
    anchors = [f"{start}page#{number}" for number in (1, 2)]
    assert output(f"dedup --keys url {how}", lines(anchors)) == lines(anchors[:1])


def test_the_flags_are_saved_with_the_set():
    output("dedup -s s.bsf -i --keys url --url-rule sort-query", lines(URLS[:1]))
    assert output("dedup -s s.bsf", lines([URLS[1].upper()])) == b""
    described = info("s.bsf")
    assert [described[flag] for flag in FLAGS] == [True, True, False, True]
    output("add s.bsf --url-rule sort-query -k x")
    refused("add s.bsf --url-rule drop-routes -k x", "which has sort-query,keep-routes")
    output("create plain.bsf --keys url")
    refused("check plain.bsf -i -k x", "--ignore-case")
    refused("merge both.bsf s.bsf plain.bsf", "case")


def test_mistakes():
    refused("dedup --url-rule sort-query", "--keys url")
    refused("dedup --keys url --url-rule sort", "sort-query", "drop-tracking", "keep-routes")
    refused("dedup --keys url --url-rule keep-routes,drop-routes", "cannot be used with")
    refused("dedup --bitmap -i", "--ignore-case")


@pytest.mark.parametrize("option", ["--ignore-case", "--keys url", "--keys domain", "--keys email"])
def test_guava_gets_no_set_whose_keys_it_would_deny(option):
    output(f"create s.bsf --layout classic -n 1k -p 1% {option}")
    assert refused("export --to guava s.bsf -", option) == b""


def test_a_set_of_integers_takes_no_text_keys():
    for arguments in [
        "dedup --bitmap",
        "create s.bsf --bitmap",
        "create s.bsf --layout classic -n 1k -p 1% --funnel int",
        "import --from guava --funnel long - s.bsf",
    ]:
        assert refused(f"{arguments} --keys text", "only integers", data=b"01\n1\n") == b""
    output("dedup --bitmap --keys int")
