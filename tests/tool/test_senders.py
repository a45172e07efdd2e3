"""check on a set of domains, where a '#' may start a comment or be part of an address."""

import shlex

import pytest
from support import ODD_SENDERS, lines, output


@pytest.fixture(autouse=True)
def blocklist(scratch_directory):
    output("create s.bsf --keys domain -", b"spam.example\n")


@pytest.mark.parametrize("sender", ODD_SENDERS, ids=lambda sender: ascii(sender[:9]))
def test_any_sender_at_a_listed_domain_is_found(sender):
    line = lines([sender])
    assert output(f"check s.bsf -k {shlex.quote(sender)}") == line
    assert output("check s.bsf --answers", line) == b"1\n"
    for options in ["", "--split ,", "-f 1 --quiet"]:
        assert output(f"check s.bsf {options}", line) == line
        assert output(f"check s.bsf -v {options}", line, status=1) == b""
    assert output("check s.bsf -f 2", b"1\t" + line) == b"1\t" + line


@pytest.mark.parametrize("options", ["", "-f 1 --quiet", "--split ,"])
def test_comments_in_a_list_are_still_comments(options):
    skipped = ["# bob@spam.example", "#was bob@spam.example", "#a.spam.example", "#al@good.example"]
    unlisted = ["good.example # was bob@spam.example", "al@good.example # see www.spam.example"]
    listed = ["spam.example # not al@good.example", "#bob@spam.example"]
    data = lines(skipped + unlisted + listed + skipped)
    assert output(f"check s.bsf {options}", data) == lines(listed)
    assert output(f"check s.bsf {options} -v", data) == lines(unlisted)
    assert output(f"check s.bsf {options} -vc", data) == b"2\n"


def test_a_key_that_cannot_be_a_comment_is_selected_when_absent():
    assert output("check s.bsf -v -k '#al@good.example'") == b"#al@good.example\n"
    assert output("check s.bsf -v -f 2", b"1\t#al@good.example\n") == b"1\t#al@good.example\n"
