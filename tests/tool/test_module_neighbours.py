"""The module beside another that has the BF commands."""

import shutil
import subprocess
from pathlib import Path

import pytest
from frozen_servers import frozen
from servers import MODULE, assert_identical, environment, finish_rewrite, follow
from support import PATIENCE, lines, output, read, refused, write

AOF = ["--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no"]


def owner_of(server, command):
    modules = ["bitsift", "bf"]
    return [
        m for m in modules if f"${command}" in server("COMMAND LIST FILTERBY MODULE", m).lower()
    ]


@pytest.mark.parametrize("way", ["first", "later", "later as valkey-bloom", "by setting"])
def test_both_modules_load(start, other, way):
    name = {"later": "redisbloom.so", "later as valkey-bloom": "libvalkey_bloom.so"}.get(
        way, "a.so"
    )
    load = ["--loadmodule", Path(shutil.copy(other, name)).resolve()]
    setting = ["BF_COMMANDS", "no"] if way == "by setting" else []
    server = start(*load) if way == "first" else start(module_arguments=setting, later_options=load)
    assert owner_of(server, "bf.add") == ["bf"] and "bitsift" not in owner_of(server, "bf.madd")
    assert "serving BITSIFT.* alone" in server.log()
    assert server("BITSIFT.RESERVE f") == "+OK"
    if server.flavour != "debian":
        server("ACL SETUSER ann on nopass ~* +@bitsift")
        assert server("AUTH ann any") == "+OK"
    assert server("BITSIFT.ADD f a a") == "*1 $10"


def test_a_configuration_file_may_list_the_other_module_later(start, other):
    server = start()
    server.command = server.command[:-2]
    server.command.insert(1, Path("server.conf").resolve())
    for comment, owner in [("", "bf"), ("# ", "bitsift")]:
        write("server.conf", f'loadmodule {MODULE}\n{comment}LoadModule "{other}"\n'.encode())
        server.restart()
        assert owner_of(server, "bf.add") == [owner]


def test_under_the_other_modules_file_name_it_keeps_the_bf_commands(server):
    server.command[-1] = Path(shutil.copy(MODULE, "redisbloom.so")).resolve()
    server.restart()
    assert server("BF.ADD f a") == ":1"


def test_the_tool_the_log_and_replicas_need_no_bf_command(start, other):
    beside = ["--loadmodule", other, *AOF]
    primary, replica = start(*beside), start(*beside)
    follow(primary, replica)
    output("create s.bsf -n 1M -", lines(range(1000)))
    output(f"copy s.bsf {primary.address('seen')}")
    output(f"copy {primary.address('seen')} back.bsf")
    assert read("back.bsf") == read("s.bsf")
    assert output(f"dedup -s {primary.address('seen')}", b"1\nnew\n") == b"new\n"
    assert_identical(primary, replica)
    before = primary.contents()
    primary.restart()
    assert primary.contents() == before
    finish_rewrite(primary)
    primary.restart()
    assert primary.contents() == before


def test_a_replica_with_the_other_module_follows_bf_commands(start, other):
    primary, replica = start(), start("--loadmodule", other)
    follow(primary, replica)
    bloom = primary.client().bf()
    bloom.madd("f", "a", "b")
    iterator = 0
    while (chunk := bloom.scandump("f", iterator))[0]:
        bloom.loadchunk("g", *chunk)
        iterator = chunk[0]
    assert_identical(primary, replica)
    assert replica("BITSIFT.CHECK g a z") == "*1 $10"


def test_a_user_with_only_the_bf_forms_can_still_copy(server):
    server("ACL SETUSER ann on >pw ~* +@all -bitsift.scandump -bitsift.loadchunk")
    address = server.address("seen", "ann:pw@")
    output("create s.bsf -", b"a\n")
    output(f"copy s.bsf {address}")
    output(f"copy {address} back.bsf")
    assert read("back.bsf") == read("s.bsf")
    server("ACL SETUSER ann -bf.scandump")
    refused(f"copy {address} back.bsf", "NOPERM", "bitsift.scandump")


def test_an_old_log_that_the_other_module_refuses_stops_the_server(start, other):
    server = start(*AOF, files=frozen("0.1") / "aof")
    before = server.contents()
    server.kill()
    beside = [*server.command, "--loadmodule", other]
    assert subprocess.run(beside, env=environment(), timeout=PATIENCE).returncode == 1
    assert "run BGREWRITEAOF" in server.log()

    server.start()
    finish_rewrite(server)
    # A refusal of one of its own commands is no reason to stop.
    with next(server.directory.glob("appendonlydir/*.incr.aof")).open("ab") as log:
        log.write(b"*4\r\n$12\r\nBF.LOADCHUNK\r\n$1\r\nk\r\n$1\r\n1\r\n$6\r\ntheirs\r\n")
    server.command = beside
    server.restart()
    assert server.contents() == before
