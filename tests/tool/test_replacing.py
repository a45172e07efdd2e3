"""A command that writes over a file never costs the user what was in it."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from support import after_mounting, info, lines, output, read, refused, run, write

WRITERS = ["create {} list", "merge {} s.bsf", "import --from bitset list {}", "copy s.bsf {}"]


@pytest.mark.parametrize("writer", WRITERS)
def test_force_is_not_advised_for_a_file_that_is_not_a_set(writer):
    output(f"create s.bsf {write('list', b'a')}")
    for option in ("", "--force"):
        arguments = writer.format(write("mine", b"my only copy\n"))
        said = run(f"{arguments} {option}", status=2).stderr
        assert b"mine: already exists and is not a bitsift set" in said and b"--force" not in said
        assert read("mine") == b"my only copy\n"


@pytest.mark.parametrize("writer", WRITERS)
def test_a_set_is_replaced_only_with_force(writer):
    output(f"create s.bsf {write('list', b'a')}")
    output("create old.bsf -", b"old\n")
    refused(writer.format("old.bsf"), "--force")
    assert output("check old.bsf -k old") == b"old\n"
    output(writer.format("old.bsf --force"))
    assert run("check --answers --skip-invalid old.bsf -k old", status=1).stdout == b"0\n"


@pytest.mark.parametrize("writer", ["create {} list", "copy s.bsf {}"])
def test_in_a_server_too_force_replaces_a_set_and_nothing_else(server, writer):
    output(f"create s.bsf {write('list', b'a')}")
    server("RPUSH jobs first")
    refused(writer.format(server.address("jobs")) + " --force", "other than a bitsift set")
    assert server("LRANGE jobs 0 -1") == "*1 $first"
    server("BF.ADD old old")
    refused(writer.format(server.address("old")), "--force")
    assert server("BITSIFT.CHECK old old a") == "*1 $10"
    output(writer.format(server.address("old")) + " --force")
    assert (server("BITSIFT.CHECK old old a"), server("DBSIZE")) == ("*1 $01", ":2")


def mode(path):
    return os.stat(path).st_mode & 0o777


def made_with_mode(path, bits, group=-1):
    output(f"create {path} --bitmap -", b"1\n")
    os.chown(path, -1, group)
    os.chmod(path, bits)


@pytest.mark.parametrize("bits", [0o600, 0o640, 0o664])
@pytest.mark.parametrize("writer", ["copy s.bsf out", "merge out s.bsf s.bsf"])
def test_an_output_has_the_mode_of_its_source(writer, bits):
    made_with_mode("s.bsf", bits)
    output(writer)
    assert mode("out") == bits


@pytest.mark.parametrize(("first", "second"), [(0o644, 0o600), (0o600, 0o644)])
def test_an_output_is_for_those_who_may_read_every_source_and_the_set_that_it_replaces(
    first, second
):
    made_with_mode("a.bsf", first)
    made_with_mode("b.bsf", second)
    output("merge both.bsf a.bsf b.bsf")
    output("copy --force a.bsf b.bsf")
    assert mode("both.bsf") == mode("b.bsf") == 0o600


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file to any group")
def test_one_group_does_not_read_what_was_for_another():
    made_with_mode("a.bsf", 0o640, group=1)
    made_with_mode("b.bsf", 0o640, group=2)
    made_with_mode("public.bsf", 0o644)
    output("merge both.bsf a.bsf b.bsf")
    assert mode("both.bsf") == 0o600
    output("copy --force public.bsf a.bsf")
    assert (mode("a.bsf"), os.stat("a.bsf").st_gid) == (0o640, 1)


@pytest.mark.parametrize("writer", ["copy s.bsf out", "create --force s.bsf -"])
def test_a_private_output_is_private_from_the_start(writer):
    """The run is ended when it first sets about the new file's permissions."""
    made_with_mode("s.bsf", 0o600)
    source = b"void _exit(int); int fchown(void) { _exit(9); }"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", "stop.so", "-xc", "-"], input=source, check=True
    )
    preloading = {"LD_PRELOAD": "./stop.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    run(writer, b"2\n", status=9, env=os.environ | preloading)
    assert [mode(path) for path in Path().glob("*.bitsift-tmp")] == [0o600]


def test_force_is_advised_for_a_set_even_if_damaged_and_for_an_empty_file():
    output("create s.bsf --bitmap -", b"1\n")
    for name in ["s.bsf", write("cut.bsf", read("s.bsf")[:-9]), write("empty", b"")]:
        refused(f"create {name}", "--force")


@pytest.mark.parametrize(
    "writer", ["add s.bsf list", "dedup -s s.bsf list", "create --force s.bsf list"]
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


@pytest.mark.parametrize("writer", ["export --to bitset s.bsf out", "import --from bitset s out"])
def test_an_export_and_an_import_have_the_mode_of_their_source(writer):
    made_with_mode("s.bsf", 0o600)
    os.chmod(write("s", b"\x02"), 0o600)
    output(writer)
    assert mode("out") == 0o600


def test_an_empty_download_is_not_imported_over_a_set():
    output("create s.bsf --bitmap -", b"1\n")
    refused("import --force --from bitset - s.bsf", "is empty", data=b"")
    assert output("list s.bsf") == b"1\n"


def test_an_import_keeps_the_key_kind_and_the_allowed_keys():
    output("create java.bsf --layout classic -n 100 -p 1% -", b"a.example\nb.example\n")
    output("export --to guava java.bsf java.bin")
    run("import --from guava --funnel utf8 --keys domain java.bin s.bsf")
    output("allow s.bsf -k a.example")
    run("import --force --from guava --funnel utf8 java.bin s.bsf")
    assert output("check s.bsf", b"a.example\nwww.b.example\n") == b"www.b.example\n"
    refused("import --force --from bitset - s.bsf", "allow --remove", data=b"\x01")
