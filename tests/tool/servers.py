"""Real servers on loopback, with the module loaded."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

from support import BUILD, IS_SANITIZED, PATIENCE, ROOT, wait_until

import redis

INSTALLED = sorted(path.parents[1].name for path in ROOT.glob("build-servers/*/bin/redis-server"))
assert "debian" in INSTALLED, "run scripts/install-test-tools"
# Only Debian's takes its memory from malloc, where the sanitizer can watch it.
FLAVOURS = ["debian"] if IS_SANITIZED else INSTALLED
MODULE = BUILD / "bitsift-redis.so"
WRONG_TYPE = "-WRONGTYPE Operation against a key holding the wrong kind of value"


def free_port():
    """It is left in TIME_WAIT. So a server can bind it, but no other test is given it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return probe.getsockname()[1]


def environment():
    if not IS_SANITIZED:
        return None
    runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    options = "detect_leaks=0:allocator_may_return_null=1"
    return {**os.environ, "LD_PRELOAD": runtime, "ASAN_OPTIONS": options}


class Server:
    def __init__(self, flavour, *options, module_arguments=(), later_options=(), files=None):
        self.flavour, self.port = flavour, free_port()
        self.directory = Path(f"server-{self.port}").resolve()
        self.directory.mkdir()
        if files:
            shutil.copytree(files, self.directory, dirs_exist_ok=True)
        self.command = [
            ROOT / f"build-servers/{flavour}/bin/redis-server",
            *options,  # first, as one may be a configuration file
            *("--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.directory),
            *("--save", "", "--logfile", "log", "--enable-debug-command", "yes"),
            *("--repl-diskless-sync-delay", "0"),
            *("--loadmodule", MODULE, *module_arguments, *later_options),
        ]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, env=environment())
        wait_until(self.is_ready)

    def is_ready(self):
        assert self.process.poll() is None, self.log()
        try:
            self.wire = Wire(self.port)
            return not self("PING").startswith("-LOADING")
        except ConnectionError:
            return False

    def log(self):
        return (self.directory / "log").read_text(errors="replace")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def remove(self):
        self.kill()
        shutil.rmtree(self.directory)

    def __call__(self, *words):
        return self.wire(*words)

    def client(self, protocol=2):
        return redis.Redis("127.0.0.1", self.port, protocol=protocol, socket_timeout=PATIENCE)

    def address(self, key, credentials=""):
        return f"redis://{credentials}127.0.0.1:{self.port}/{key}"

    def contents(self):
        """Every key's DUMP, which is its saved bytes."""
        client = self.client()
        return {key: client.dump(key) for key in client.scan_iter()}


class Wire:
    """Gives each reply as it is on the wire, with spaces for line ends and no string lengths."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.replies = self.socket.makefile("rb")

    @staticmethod
    def encode(*words):
        words = [word if isinstance(word, bytes) else str(word).encode() for word in words]
        return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)

    def __call__(self, command, *arguments):
        self.socket.sendall(self.encode(*command.split(), *arguments))
        return self.read()

    def read(self):
        line = self.replies.readline().decode("latin-1").rstrip("\r\n")
        if not line:
            raise ConnectionError("the server hung up")
        if line[0] in "$=" and line != "$-1":
            return "$" + self.replies.read(int(line[1:]) + 2)[:-2].decode("latin-1")
        count = int(line[1:]) * (1 + (line[0] == "%")) if line[0] in "*%~" else 0
        return " ".join([line, *(self.read() for _ in range(count))])


def check_replies(server, protocol, script):
    """Each line is a command and its reply. YES and NO differ by protocol."""
    server("HELLO", protocol)
    yes, no = (":1", ":0") if protocol == 2 else ("#t", "#f")
    for line in script.strip().splitlines():
        command, expected = line.split(" => ")
        arity = f"-ERR wrong number of arguments for '{command.split()[0].lower()}' command"
        words = {"YES": yes, "NO": no, "ARITY": arity}
        expected = " ".join(words.get(word, word) for word in expected.split())
        assert (command, server(command)) == (command, expected)


def describe(server, key, *options):
    fields = server.client(3).execute_command("BITSIFT.INFO", key, *options)
    return {label.decode(): value for label, value in fields.items()}


def dump_chunks(client, key):
    chunks = [client.execute_command("BF.SCANDUMP", key, 0)]
    while chunks[-1][0]:
        chunks.append(client.execute_command("BF.SCANDUMP", key, chunks[-1][0]))
    assert chunks.pop()[1] == b""
    return chunks


def finish_rewrite(server):
    assert "Background" in server("BGREWRITEAOF")
    wait_until(lambda: "aof_rewrite_in_progress:0" in server("INFO persistence"))
    assert "aof_last_bgrewrite_status:ok" in server("INFO persistence")


def follow(primary, replica):
    assert replica("REPLICAOF 127.0.0.1", primary.port) == "+OK"
    wait_until(lambda: "master_link_status:up" in replica("INFO replication"))
    # The primary refuses SAVE until it notices that the child which sent the data has ended.
    wait_until(lambda: "rdb_bgsave_in_progress:0" in primary("INFO persistence"))


def assert_identical(primary, replica):
    primary("SET marker", os.urandom(8))
    wait_until(lambda: replica("GET marker") == primary("GET marker"))
    assert replica.contents() == primary.contents()
    assert replica("DEBUG DIGEST") == primary("DEBUG DIGEST")
    assert "CRITICAL" not in replica.log()
