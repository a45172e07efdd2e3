"""Folders as input, and --output-dir with them."""

import os
import stat
from pathlib import Path

from support import output, pack, refused, run

CRAWLS = {"crawl1/part-00": b"a\nb\n", "crawl1/deep/part-00": b"z\n", "crawl2/part-00": b"b\nc\n"}
UNIQUE = {**CRAWLS, "crawl2/part-00": b"c\n"}


def make(folder, files):
    for name, data in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(data)


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_files_come_in_the_byte_order_of_their_paths():
    names = ["B", "a-1", "a.x", "a/1", "a/10", "a/2", "a0", "\N{LATIN SMALL LETTER E WITH ACUTE}"]
    make("in", {name: f"{name}\n".encode() for name in reversed(names)})
    assert output("dedup in").decode().split() == names
    run("create s.bsf in/")
    assert output("check -c s.bsf in in/B") == b"9\n"


def test_outputs_mirror_the_paths_below_one_folder():
    make("in", CRAWLS)
    for number, given in enumerate(["in", "in//", "./in/.", "in/crawl1/.."]):
        run(f"dedup {given} --output-dir out{number}")
        assert tree(f"out{number}") == UNIQUE


def test_of_several_folders_each_keeps_its_name():
    make("in", CRAWLS)
    run("dedup in/crawl1/ in/crawl2/. --output-dir out")
    assert tree("out") == UNIQUE
    refused("dedup in/crawl1/part-00 in/crawl2/part-00 --output-dir x", "give their folders")


def test_a_state_goes_on_with_a_folder_that_has_grown():
    make("in", CRAWLS)
    arguments = "dedup in -s in/s.bsf --output-dir in/out"
    run(arguments)
    make("in", {"crawl0/part-00": b"a\nnew\n"})
    assert output(arguments) == b""
    assert tree("in/out") == {**UNIQUE, "crawl0/part-00": b"new\n"}


def test_a_finished_input_is_not_fed_again_under_another_name():
    make("in", CRAWLS)
    run("dedup in/crawl1 -s s.bsf --output-dir out")
    before = tree("out")
    refused(
        "dedup in/crawl1 in/crawl2 -s s.bsf --output-dir out", "name the inputs as that run did"
    )
    assert tree("out") == before
    run("dedup in/crawl1 -s s.bsf --output-dir out")
    assert output("dedup -s s.bsf", b"a\nc\n") == b"c\n"


def test_hidden_files_are_left_out_with_a_word():
    make("in", {"a": b"1\n", ".DS_Store": b"\0\0", ".git/HEAD": b"x\n"})
    done = run("dedup in")
    assert done.stdout == b"1\n" and b"left out 2 hidden names" in done.stderr
    assert output("dedup in/.git") == b"x\n"


def test_links_are_followed_and_what_is_no_list_is_named():
    make("store", {"blob": b"1\n"})
    os.mkdir("in")
    refused("dedup in", "in: the folder has no files")
    os.symlink("../store/blob", "in/file")
    os.symlink("../store", "in/folder")
    run("dedup in --output-dir out")
    assert tree("out") == {"file": b"1\n", "folder/blob": b""}
    for make_entry, cause in [
        (lambda path: os.symlink(".", path), "in/odd: is a link back to in"),
        (lambda path: os.symlink("nowhere", path), "in/odd: No such file"),
        (os.mkfifo, "in/odd: is no regular file"),
    ]:
        make_entry("in/odd")
        assert refused("dedup in", cause) == b""
        os.remove("in/odd")


def test_a_private_folder_stays_private():
    make("in", CRAWLS)
    os.chmod("in/crawl2", 0o700)
    run("dedup in --output-dir out", umask=0o022)
    assert stat.S_IMODE(os.stat("out/crawl2").st_mode) == 0o700


def test_check_writes_an_output_for_each_file():
    make(
        "in",
        {"x/a.csv": b"id,name\n1,bad\n2,good\n", "y/a.csv.gz": pack("gzip", b"id,name\n3,bad\n")},
    )
    run("create s.bsf -", b"bad\n")
    arguments = "check -v s.bsf -f name in --output-dir out --dropped rest"
    run(arguments)
    files = tree("out")
    assert files["x/a.csv"] == b"id,name\n2,good\n"
    assert pack("gzip", files["y/a.csv.gz"], "-d") == b"id,name\n"
    assert Path("rest").read_bytes() == b"id,name\n1,bad\n3,bad\n"
    refused(arguments, "already exists; add --force")
    run(arguments + " --force")
    assert tree("out") == files
