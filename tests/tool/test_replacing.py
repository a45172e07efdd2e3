"""A command that writes over a file never costs the user what was in it."""

import os
import resource
import subprocess

import pytest
from support import command, info, lines, output, read, refused, run, write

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


@pytest.mark.parametrize("writer", ["add s.bsf list", "dedup -s s.bsf list", "create --force s.bsf"])
def test_a_set_that_is_mounted_alone_names_the_cure(writer):
    output("create s.bsf -n 100k -", b"old\n")
    write("list", lines(range(50_000)))
    mounted = ["unshare", "-m", "sh", "-c", 'mount --bind s.bsf s.bsf && exec "$@"', "sh"]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("cannot mount here")
    result = subprocess.run([*mounted, *command(writer)], capture_output=True)
    assert result.returncode == 2 and b"mount its directory" in result.stderr
    assert info("s.bsf")["count"] == 1
