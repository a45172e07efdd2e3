"""Commands that look harmless, and would lose or leak what a user has."""

import os

import pytest
from support import appended, output, read, refused, write


def test_a_state_does_not_take_earlier_lines_out_of_their_only_copy():
    write("master", b"a\nb\na\n")
    output("dedup -s s.bsf master -o master")
    write("master", read("master") + b"c\n")
    refused("dedup -s s.bsf master -o master", "only copy", "--dropped", "--force")
    assert read("master") == b"a\nb\nc\n"
    output("dedup -s s.bsf master -o master --dropped old")
    assert (read("master"), read("old")) == (b"c\n", b"a\nb\n")


@pytest.mark.parametrize(("options", "rest"), [("--limit 1", b"a\n"), ("-v", b"")])
def test_in_place_a_limit_or_v_needs_force(options, rest):
    write("list", b"a\nb\n")
    refused(f"dedup {options} list -o list", "in place", "--force")
    assert read("list") == b"a\nb\n"
    output(f"dedup {options} list -o list --force")
    assert read("list") == rest


def test_a_set_is_neither_an_output_nor_a_list():
    output(f"create s.bsf {write('list', b'a')}")
    for options in ("-o s.bsf", "-o s.bsf --force", "--dropped s.bsf", "--seen s.bsf"):
        refused(f"dedup list {options}", "is a bitsift set")
    assert output("check s.bsf list") == b"a\n"


def test_further_inputs_do_not_cost_the_records_that_earlier_ones_dropped():
    os.mkdir("in")
    write("in/1", b"a\na\n")
    command = "dedup -s s.bsf in --output-dir out --dropped"
    output(f"{command} dropped")
    output(f"{command} dropped")
    write("in/2", b"b\nb\n")
    refused(f"{command} dropped", "name another file")
    output(f"{command} later")
    assert (read("dropped"), read("later")) == (b"a\n", b"b\n")


@pytest.mark.parametrize("mode", [0o700, 0o750, 0o755])
def test_a_folder_that_keeps_others_out_does_so_for_its_outputs(mode):
    os.umask(0o22)
    os.mkdir("in", mode)
    write("in/1", b"a\n")
    output("dedup in --output-dir above/out/")
    output("dedup in -o kept --dropped dropped")
    found = [os.stat(path).st_mode & 0o777 for path in ("above", "above/out", "kept", "dropped")]
    assert found == [0o755, mode, mode & 0o644, mode & 0o644]


def test_nothing_is_appended_to_a_list_whose_lines_end_in_cr():
    with pytest.raises(AssertionError, match="ends its lines with CR"):
        appended("dedup --seen out", b"pear\rfig\r", b"plum\n")
    assert read("out") == b"pear\rfig\r"
