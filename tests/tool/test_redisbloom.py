"""Taking over RedisBloom's filters, in the module and in the tool."""

import json
import socket
import subprocess
import sys
import threading

import pytest
from redisbloom_dumps import (
    ANSWERS,
    COMMANDS,
    FILTERS,
    MEMBERS,
    OTHERS,
    as_commands,
    ask,
    recorded_chunks,
)
from servers import Wire, assert_identical, describe, dump_chunks, finish_rewrite, follow
from support import PATIENCE, ROOT, info, output, pack, read, refused, run, write

EXPECTED = json.loads(ANSWERS.read_text())
CHUNKS = recorded_chunks()
AOF = ["--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no"]


def pipe_dumps_into(server):
    piping = ["redis-cli", "-p", str(server.port), "--pipe"]
    assert b"errors: 0," in subprocess.check_output(piping, input=read(COMMANDS), timeout=PATIENCE)


def plain_dump(name):
    return b"".join(chunk for _, chunk in CHUNKS[name])


def assert_answers_as_redisbloom(address, name):
    asked = b"".join(key + b"\n" for key in MEMBERS + OTHERS)
    members = FILTERS[name][1]
    answers = output(f"check --raw --answers {address}", asked, status=int(not members)).split()
    found = [i for i, answer in enumerate(answers) if answer == b"1"]
    assert found == [*range(members), *EXPECTED[name]["false_positives"]]


# ---- The module ----


def test_every_answer_is_redisblooms(server):
    pipe_dumps_into(server)
    assert {name: ask(server.client(), name) for name in FILTERS if name != "tight"} == {
        name: EXPECTED[name] for name in FILTERS if name != "tight"
    }
    # That one is full, and bitsift's stage has room for at least one key.
    assert ask(server.client(), "tight") == EXPECTED["tight"] | {"capacity": 101}


def test_new_keys_go_in_and_the_filter_lasts(start):
    primary, replica = start(*AOF), start()
    follow(primary, replica)
    pipe_dumps_into(primary)
    bloom = primary.client().bf()
    assert not any(bloom.madd("grown", *MEMBERS))
    bloom.madd("grown", *OTHERS)
    assert_identical(primary, replica)
    before = primary.contents()
    for step in (primary.restart, lambda: finish_rewrite(primary), primary.restart):
        step()
        assert primary.contents() == before
    assert primary("DEBUG RELOAD") == "+OK"
    for chunk in dump_chunks(primary.client(), "grown"):
        assert primary("BF.LOADCHUNK again", *chunk) == "+OK"
    assert all(primary.client().bf().mexists("again", *MEMBERS, *OTHERS))
    assert describe(primary, "again")["imported_stages"] == 4


def test_a_nonscaling_filter_fills_up_at_its_capacity(server):
    pipe_dumps_into(server)
    assert server("BF.MADD fixed", *OTHERS[:600]).endswith("-ERR non scaling filter is full")
    assert server("BF.CARD fixed") == ":2000"


def test_a_dump_that_is_half_loaded_never_answers_and_survives_a_restart(start):
    server = start(*AOF)
    header, first, second, *rest = CHUNKS["grown"]
    assert server("BF.LOADCHUNK f", *header) == server("BF.LOADCHUNK f", *first) == "+OK"
    assert "still being loaded" in server("BF.EXISTS f a")
    for wrong in (first, rest[0]):
        assert "no link found" in server("BF.LOADCHUNK f", *wrong)
    assert "Too big" in server("BF.LOADCHUNK f", first[0] + 10_000, bytes(10_000))
    assert "bad data" in server("BF.LOADCHUNK f", *header)
    assert server("DEBUG RELOAD") == "+OK"
    finish_rewrite(server)
    server.restart()
    assert server("COPY f grown") == ":1"
    for chunk in (second, *rest):
        assert server("BF.LOADCHUNK grown", *chunk) == "+OK"
    assert ask(server.client(), "grown") == EXPECTED["grown"]


def test_a_bad_header_leaves_no_key(server):
    header = CHUNKS["fixed"][0][1]
    huge = header[:20] + (2**40).to_bytes(8, "little") + (2**43).to_bytes(8, "little") + header[36:]
    for bad, error in [
        (header[:-1], "bad data"),
        (header + b"\0", "bad data"),
        (b"\xff" + header[1:], "bad data"),
        (header[:12] + b"\x01" + header[13:], "32-bit hash"),
        (huge, "max-filter-bytes"),
    ]:
        assert error in server("BF.LOADCHUNK f 1", bad)
        assert server("EXISTS f") == ":0"
    assert "only from a dump" in server("BITSIFT.RESERVE f STRUCTURE redisbloom")


def test_a_server_starts_on_the_commands_of_redisblooms_log(start, tmp_path):
    folder = tmp_path / "files/appendonlydir"
    folder.mkdir(parents=True)
    write(folder / "appendonly.aof.manifest", b"file appendonly.aof.1.base.aof seq 1 type b\n")
    write(
        folder / "appendonly.aof.1.base.aof",
        read(COMMANDS) + Wire.encode("BF.ADD", "empty", "late"),
    )
    server = start(*AOF, files=folder.parent)
    assert ask(server.client(), "grown") == EXPECTED["grown"]
    assert server("BF.EXISTS empty late") == ":1"


# ---- Files ----


@pytest.mark.parametrize("name", FILTERS)
def test_each_form_of_a_file_gives_the_same_set(name):
    output(f"import --quiet --from redisbloom --filter {name} {COMMANDS} s.bsf")
    assert_answers_as_redisbloom("s.bsf", name)
    commands = as_commands(name, CHUNKS[name])
    ended = commands.replace(b"BF.LOADCHUNK", b"bf.loadchunk") + as_commands(name, [(0, b"")])
    for data in (plain_dump(name), commands, ended):
        for source, piped in [(write("dump", data), b""), ("-", data)]:
            output(f"import --quiet --force --from redisbloom {source} again.bsf", piped)
            assert read("again.bsf") == read("s.bsf")


def test_info_gives_the_real_rate_of_the_imported_stages():
    output("import --from redisbloom - grown.bsf", plain_dump("grown"))
    found = info("grown.bsf")
    counted = len(EXPECTED["grown"]["false_positives"]) / len(OTHERS)
    assert found["imported_error_rate"] == pytest.approx(counted, rel=0.15)
    assert (found["layout"], found["imported_stages"], found["error_rate"]) == (
        "redisbloom",
        4,
        0.01,
    )
    assert b"imported:    4 stages, whose rate of" in output("info grown.bsf")
    warned = run("import --from redisbloom - tight.bsf", plain_dump("tight")).stderr
    assert b"RedisBloom's bits give false positives at a rate of" in warned
    assert info("tight.bsf")["imported_error_rate"] > 1e-4  # RedisBloom was asked for 1e-9
    for options in ("", "-p 1e-9"):
        refused(f"dedup {options} -s tight.bsf", "nobody chose", "-p 0.3", data=b"a\n")
    assert b"at most 0.3" in run("dedup --stats -p 0.4% -s tight.bsf", b"a\n").stderr


def test_the_options_size_the_stage_for_new_keys():
    output("import --quiet --from redisbloom -n 1M -p 1e-6 -m 5MB - s.bsf", plain_dump("grown"))
    found = info("s.bsf")
    assert (found["capacity"], found["error_rate"], found["max_bytes"]) == (10**6, 1e-6, 5 * 10**6)
    refused("import --from redisbloom -n 1M -m 1MB - t.bsf", "raise -m", data=plain_dump("grown"))
    refused("import --from redisbloom --keys url - t.bsf", "byte for byte")


def test_what_cannot_be_done_with_one_is_refused():
    output("import --from redisbloom - s.bsf", plain_dump("grown"))
    refused("merge out.bsf s.bsf s.bsf", "RedisBloom does not merge")
    refused("export --to redisbloom s.bsf out", "one of guava")
    refused("create --layout redisbloom t.bsf", "one of blocked, classic, table\n")
    refused("import --from roaring --filter a - t.bsf", "--filter needs")


def test_a_bad_file_gets_its_cause(tmp_path):
    header, first, second, *rest = CHUNKS["grown"]
    commands = as_commands("grown", CHUNKS["grown"])
    output("create set.bsf -", b"a\n")
    for data, cause in [
        (read(COMMANDS), "several filters, such as 'grown' and 'fixed'; name one with --filter"),
        (as_commands("grown", [header, second, first, *rest]), "out of order"),
        (as_commands("grown", [header, first, second]), "fewer or more bytes"),
        (commands + commands, "repeated"),
        (commands[:-3], "cut short"),
        (commands + Wire.encode("BF.ADD", "grown", "late"), "other than whole BF.LOADCHUNK"),
        (commands[:23] + b"$" + b"9" * 30 + b"\r\n", "other than whole BF.LOADCHUNK"),
        (Wire.encode("SELECT", 0) + commands, "commands other than BF.LOADCHUNK"),
        (plain_dump("grown") + b"\n", "fewer or more bytes"),
        (plain_dump("grown")[:-1], "fewer or more bytes"),
        (b"1\n" + header[1] + b"\n", "what redis-cli printed"),
        (bytes.fromhex("07813016e5a289bef804") + bytes(80), "the reply of DUMP"),
        (b"REDIS0012" + bytes(80), "an RDB file"),
        (pack("gzip", commands), "unpack it first"),
        (read("set.bsf"), "needs no import"),
        (b"", "not the dump"),
    ]:
        refused(f"import --from redisbloom {write('dump', data)} s.bsf", cause)
    refused(f"import --from redisbloom --filter no {COMMANDS} s.bsf", "no filter named 'no'")
    refused("import --from redisbloom --filter a - s.bsf", "no name", data=plain_dump("grown"))
    assert not (tmp_path / "s.bsf").exists()


# ---- A server that runs RedisBloom ----


@pytest.fixture(params=["with both modules", "with RedisBloom alone"])
def old_server(request, start, other):
    server = start("--loadmodule", other)
    if request.param == "with RedisBloom alone":
        server.command = server.command[:-2]
        server.restart()
    pipe_dumps_into(server)
    return server


def test_copy_and_import_read_from_redisbloom(old_server):
    for name in FILTERS:
        output(f"copy --quiet --force {old_server.address(name)} copied.bsf")
        output(f"import --quiet --force --from redisbloom {old_server.address(name)} s.bsf")
        assert read("copied.bsf") == read("s.bsf")
        assert_answers_as_redisbloom("s.bsf", name)
    old_server("SET text a")
    refused(f"import --from redisbloom {old_server.address('text')} t.bsf", "does not hold a Bloom")
    refused(f"import --from redisbloom {old_server.address('nothing')} t.bsf", "no such key")
    refused(f"copy {old_server.address('nothing')} t.bsf", "no such set")


def test_a_filter_moves_within_one_server(start, other):
    server = start("--loadmodule", other)
    pipe_dumps_into(server)
    old, new = server.address("grown"), server.address("grown:new")
    refused(f"check {old} -k a", "'bitsift copy' takes it over")
    output(f"copy {old} {new}")
    assert_answers_as_redisbloom(new, "grown")
    assert server("BITSIFT.ADD grown:new late late") == "*1 $10"
    refused(f"import --from redisbloom {new} s.bsf", "needs no import")
    refused(f"copy {old} {old}", "copy to a new name")
    assert server("TYPE grown") == "+MBbloom--"
    assert b"now says no to every key" in run(f"copy --force {old} {old}").stderr
    assert_answers_as_redisbloom(old, "grown")


def test_the_script_of_the_guide_moves_every_filter(start, other):
    old, new = start("--loadmodule", other), start()
    pipe_dumps_into(old)
    odd_name = b"\xff\0 a%41@\n"
    old("RENAME fixed", odd_name)
    old("EXPIRE grown 1000")
    old("SET text a")
    script = [sys.executable, ROOT / "examples/move_from_redisbloom.py"]
    moving = [*script, *(f"redis://127.0.0.1:{each.port}" for each in (old, new))]
    assert subprocess.check_output(moving) == b"moved 4 filters\n"
    assert ask(new.client(), "grown") == EXPECTED["grown"]
    assert 0 < new.client().ttl("grown") <= 1000
    assert (new("BF.CARD", odd_name), new("DBSIZE")) == (f":{EXPECTED['fixed']['count']}", ":4")
    assert b"already has 4" in subprocess.run(moving, capture_output=True).stderr


def replaying(replies):
    """The address of a server that gives these replies to one client, whatever it asks."""
    listener = socket.create_server(("127.0.0.1", 0))

    def serve():
        with listener, listener.accept()[0] as client:
            for reply in replies:
                client.recv(1000)
                client.sendall(reply)

    threading.Thread(target=serve, daemon=True).start()
    return f"redis://127.0.0.1:{listener.getsockname()[1]}/f"


def test_a_filter_that_changes_during_the_copy_is_refused():
    header, bits = CHUNKS["fixed"]
    later = (1, b"\xff" + header[1][1:])
    replies = [
        b"*2\r\n:%d\r\n$%d\r\n%s\r\n" % (iterator, len(data), data)
        for iterator, data in (header, bits, (0, b""), later)
    ]
    address = replaying([b"+MBbloom--\r\n", *replies])
    refused(f"copy {address} s.bsf", "changed during the copy")


def test_a_cuckoo_filter_is_refused_with_the_reason():
    address = replaying([b"+MBbloomCF\r\n"])
    refused(f"copy {address} s.bsf", "cuckoo filter", "add its keys again")
