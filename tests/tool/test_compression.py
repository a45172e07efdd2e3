"""Compressed lists, packed by each format's own program."""

import os
import random
import struct
import subprocess
import zlib

import pytest
from support import PACKERS, lines, output, pack, read_line, refused, run, started, write

each_packer = pytest.mark.parametrize("program", PACKERS)


def urls(count, seed=1):
    rng = random.Random(seed)
    return [f"https://site.example/{rng.randrange(10 * count):x}" for _ in range(count)]


@each_packer
def test_the_first_bytes_tell_the_format(program):
    keys = urls(100_000)
    packed, expected = pack(program, lines(keys)), lines(dict.fromkeys(keys))
    for threads in (1, 3):
        for name in ("list", "list.txt", "list.gz", "list" + PACKERS[program]):
            assert output(f"dedup --threads {threads} {write(name, packed)}") == expected
        assert output(f"dedup --threads {threads}", packed) == expected
    with open("list", "rb") as file:
        assert run("dedup", None, stdin=file).stdout == expected


@each_packer
def test_every_command_that_reads_lists_unpacks_them(program):
    for name, keys in {"ab": "ab", "b": "b", "c": "c", "all": "abcd"}.items():
        write(name, pack(program, lines(keys)))
    output("create s.bsf --layout table ab --allow b")
    output("add s.bsf c")
    assert output("check s.bsf all") == lines("ac")
    output("remove s.bsf c")
    output("allow s.bsf ab")
    assert output("check -v s.bsf all") == lines("abcd")
    assert output("dedup -z", pack(program, b"a\nb\0c\0a\nb\0")) == b"a\nb\0c\0"


@each_packer
def test_members_join_up_even_inside_a_line(program):
    packed = b"".join(pack(program, text) for text in (b"a\nb", b"", b"c\na\nd"))
    assert output(f"dedup {write('list', packed)}") == output("dedup", packed) == b"a\nbc\nd\n"


@each_packer
def test_a_cut_anywhere_is_an_error(program):
    packed = pack(program, lines(urls(3)))
    for size in range(len(packed)):
        refused(f"dedup {write('list' + PACKERS[program], packed[:size])}", "is cut short")
    refused("dedup", "standard input", "is cut short", data=packed + packed[:-1])


@each_packer
def test_damage_never_passes_in_silence(program):
    text = lines(dict.fromkeys(urls(200)))
    packed, rng, noticed = pack(program, text), random.Random(1), 0
    for _ in range(60):
        damaged = bytearray(packed)
        damaged[rng.randrange(10, len(packed))] ^= 1 << rng.randrange(8)
        with started(f"dedup {write('list', damaged)}") as process:
            printed, _ = process.communicate()
        noticed += process.returncode == 2
        assert process.returncode == 2 or (process.returncode, printed) == (0, text)
    assert noticed > 50
    refused("dedup", "damaged", data=packed + b"more text, and no header\n")


def test_a_damaged_list_leaves_the_state_as_it_was():
    write("list", pack("zstd", lines(urls(100_000)))[:-1])
    refused("dedup --state s.bsf list", "cut short")
    assert not os.path.exists("s.bsf")


@pytest.mark.parametrize("program", ["gzip", "zstd", "xz"])
@pytest.mark.parametrize("zeros", [3, 512])
def test_padding_is_taken_as_the_formats_own_program_takes_it(program, zeros):
    padded = pack(program, b"a\n") + bytes(zeros)
    theirs = subprocess.run([program, "-dc"], input=padded, capture_output=True)
    assert run("dedup", padded, status=2 if theirs.returncode else 0).stdout == b"a\n"


def test_zstd_with_a_long_window_or_frames_to_skip():
    text = lines(dict.fromkeys(urls(1000)))
    long_window = pack("zstd", text, "--long=30")
    assert subprocess.run(["zstd", "-dc"], input=long_window, capture_output=True).returncode
    assert output("dedup", long_window) == text
    assert output("dedup", pack("pzstd", text)) == text


def test_many_files_keep_their_order():
    sizes = [150_000, 0, 1, 60_000, 5, 150_000, 20_000, 3, 7, 40_000]
    programs = ["gzip", "zstd", "xz", "cat", "bzip2"]
    parts = [urls(size, seed) for seed, size in enumerate(sizes)]
    names = [write(f"p{n}", pack(programs[n % 5], lines(part))) for n, part in enumerate(parts)]
    expected = lines(dict.fromkeys(key for part in parts for key in part))
    for threads in (1, 2, 5):
        dedup = f"dedup --threads {threads} {' '.join(names)}"
        assert output(dedup) == expected
        assert output(f"{dedup} --limit 2") == lines(parts[0][:2])


def test_damage_in_a_later_file_is_reported_after_the_lines_before_it():
    first = lines(dict.fromkeys(urls(100_000)))
    write("a.gz", pack("gzip", first))
    write("b.gz", pack("gzip", b"x\n" * 1_000_000)[:-4])
    assert refused("dedup --threads 2 a.gz b.gz a.gz", "b.gz", "cut short") == first + b"x\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.gz", b"plain\n"),
        ("b.zst", b""),
        ("b.parquet", b"PAR1\0\0"),
        ("b", "a".encode("utf-16-le")),
    ],
)
def test_an_unreadable_file_is_refused_before_any_output(name, content):
    assert refused(f"dedup {write('a', lines('a'))} {write(name, content)}", name) == b""


def test_text_that_only_starts_like_a_compressed_file():
    for text in (b"BZh91AY\n", b"(\n", b"P*M\n", b"\x1f\n"):
        assert output("dedup", text) == text
    assert output("dedup --raw -z", b"\x1f\x8b\x08\0") == b"\x1f\x8b\x08\0"


@each_packer
def test_a_file_that_is_not_what_its_name_says(program):
    name = write("list" + PACKERS[program], b"<html>Not found</html>\n")
    assert refused(f"dedup {name}", f"is not {program}") == b""


def test_zstd_that_needs_a_dictionary():
    samples = [write(f"sample{seed}", lines(urls(50, seed))) for seed in range(100)]
    subprocess.run(
        ["zstd", "-q", "--train", "--maxdict=4096", "-o", "trained", *samples], check=True
    )
    text = lines(urls(50))
    refused("dedup", "data was packed with a dictionary", data=pack("zstd", text, "-D", "trained"))
    refused("dedup", "or was packed with a dictionary", data=pack("zstd", text, "-D", "sample1"))


def bgzip_block(text):
    """As section 4.1 of the SAM specification has it."""
    body = zlib.compress(text)[2:-4] + struct.pack("<II", zlib.crc32(text), len(text))
    return (
        bytes.fromhex("1f8b0804 00000000 00ff 0600 4243 0200")
        + struct.pack("<H", len(body) + 17)
        + body
    )


def test_bgzip_that_is_cut_between_two_blocks():
    blocks, end = bgzip_block(b"a\n") + bgzip_block(b"b\n"), bgzip_block(b"")
    assert output("dedup", blocks + end + blocks + end) == b"a\nb\n"
    for cut in (blocks, blocks + end + blocks, blocks + pack("gzip", b"c\n")):
        refused("dedup", "end block", data=cut)
        refused(f"dedup {write('cut.gz', cut)}", "end block")


@each_packer
def test_a_line_comes_out_while_the_pipe_is_open(program):
    with started("dedup") as process:
        for line in (b"a\n", b"b\n"):
            process.stdin.write(pack(program, line))
            assert read_line(process.stdout) == line
