"""A command that writes over a file never costs the user what was in it."""

import os
import resource
import subprocess

import pytest
from support import after_mounting, info, lines, output, read, refused, run, write

WRITERS = ["create {} list", "merge {} s.bsf", "import --from bitset list {}", "copy s.bsf {}"]


@pytest.mark.parametrize("writer", WRITERS)
def test_force_is_not_advised_for_a_file_that_is_not_a_set(writer):
    output(f"create s.bsf {write('list', b'a')}")
    arguments = writer.format(write("mine", b"my only copy\n"))
    said = run(arguments, status=2).stderr
    assert b"mine: already exists and is not a bitsift set" in said and b"--force" not in said
    assert read("mine") == b"my only copy\n"
    output(f"{arguments} --force")
    output("verify --quiet mine")


def test_force_is_advised_for_a_set_even_if_damaged_and_for_an_empty_file():
    output("create s.bsf --bitmap -", b"1\n")
    for name in ["s.bsf", write("cut.bsf", read("s.bsf")[:-9]), write("empty", b"")]:
        refused(f"create {name}", "--force")


@pytest.mark.parametrize(
    "writer", ["add s.bsf list", "dedup -s s.bsf list", "create --force s.bsf"]
)
def test_a_set_that_is_mounted_alone_names_the_cure(writer):
    output("create s.bsf -n 100k -", b"old\n")
    write("list", lines(range(50_000)))
    mounted = after_mounting("mount --bind s.bsf s.bsf", writer)
    result = subprocess.run(mounted, capture_output=True)
    assert result.returncode == 2 and b"mount its directory" in result.stderr
    assert info("s.bsf")["count"] == 1


@pytest.mark.parametrize("name", ["old", "link", "new"])
@pytest.mark.parametrize(
    ("kind", "options"), [("bitset", "--bitmap"), ("guava", "--layout classic -n 100k -p 1%")]
)
def test_an_export_appears_whole_or_not_at_all(kind, options, name):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    output(f"create s.bsf {options} -", b"1000000\n")
    os.symlink(write("old", b"yesterday's"), "link")
    os.chmod("old", 0o640)
    arguments = f"export --force --to {kind} s.bsf {name}"
    assert b"too large" in run(arguments, status=2, preexec_fn=little_room).stderr
    assert sorted(os.listdir()) == ["link", "old", "s.bsf"] and read("old") == b"yesterday's"
    output(arguments)
    assert read(name) == output(f"export --to {kind} s.bsf -")
    assert os.path.islink("link") and os.stat("old").st_mode & 0o777 == 0o640


def test_an_export_goes_into_a_device_or_a_descriptor_and_spares_a_set():
    output("create s.bsf --bitmap -", b"0\n")
    assert output("export --to bitset s.bsf /dev/stdout") == b"\x01"
    refused("export --to bitset s.bsf /dev/full", "No space")
    with open("out", "w+b") as out:
        run(f"export --force --to bitset s.bsf /dev/fd/{out.fileno()}", pass_fds=[out.fileno()])
        assert out.read() == b"\x01"
    output("create other.bsf")
    assert b"--force" not in run("export --to bitset s.bsf other.bsf", status=2).stderr


def test_a_forced_export_makes_the_file_that_a_link_names():
    output("create s.bsf --bitmap -", b"0\n")
    os.mkdir("folder")
    os.symlink("folder/second", "first")
    os.symlink("new", "folder/second")
    output("export --force --to bitset s.bsf first")
    assert read("folder/new") == b"\x01" and os.path.islink("first")
