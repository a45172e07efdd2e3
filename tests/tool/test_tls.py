"""The tool and real servers over TLS."""

import time
from pathlib import Path

import pytest
import support
from certificates import make_certificate, server_options, trust_them
from servers import free_port
from support import BUILD, ask, lines, output, read, refused, started, wait_until, write

RELINKED = BUILD / "tests/bitsift_with_tls"


@pytest.fixture(autouse=True)
def tool_with_tls(monkeypatch):
    if RELINKED.exists():
        monkeypatch.setattr(support, "TOOL", str(RELINKED))
    elif not Path("/usr/include/hiredis/hiredis_ssl.h").exists():
        pytest.skip("this system's hiredis has no TLS")
    trust_them(monkeypatch)


@pytest.fixture
def secure(start):
    """Starts a server, which also has a plain port for the test's own commands."""

    def start_one(*options, hosts="IP:127.0.0.1"):
        port = free_port()
        server = start(*server_options(port, hosts), *options)
        server.tls_port = port
        server.secure_address = f"rediss://127.0.0.1:{port}/seen"
        return server

    return start_one


def test_the_commands_work(secure):
    server = secure("--requirepass", "s3cret")
    address = server.secure_address.replace("//", "//:s3cret@")
    keys = lines(range(200_000))
    assert output(f"dedup -n 1M -s {address}", keys + keys) == keys
    output(f"copy {address.replace('rediss', 'Valkeys')} s.bsf")
    output(f"copy s.bsf {address}2")
    assert output(f"check {address}2", b"7\nx\n") == b"7\n"


def test_the_certificate_must_be_trusted(secure, monkeypatch):
    server = secure()
    make_certificate("stranger")
    monkeypatch.setenv("BITSIFT_REDIS_CACERT", "stranger.crt")
    refused(f"create {server.secure_address}", "certificate is refused", "BITSIFT_REDIS_CACERT")
    monkeypatch.delenv("BITSIFT_REDIS_CACERT")
    refused(f"create {server.secure_address}", "certificate is refused")
    assert server("DBSIZE") == ":0"
    monkeypatch.setenv("SSL_CERT_FILE", "ca.crt")  # in place of the system's authorities
    output(f"create {server.secure_address}")


@pytest.mark.parametrize(
    ("hosts", "right", "wrong"),
    [("DNS:localhost", "localhost", "127.0.0.1"), ("IP:127.0.0.1", "127.0.0.1", "localhost")],
)
def test_the_certificate_must_be_for_the_host(secure, hosts, right, wrong):
    port = secure(hosts=hosts).tls_port
    refused(f"create rediss://{wrong}:{port}/seen", "mismatch", "a host name that it has")
    output(f"create rediss://{right}:{port}/seen")


def test_the_clients_certificate(secure, monkeypatch):
    server = secure()
    creating = f"create --force {server.secure_address}"
    monkeypatch.delenv("BITSIFT_REDIS_CERT_KEY")
    refused(creating, "client.crt does not have its private key")
    monkeypatch.setenv("BITSIFT_REDIS_CERT_KEY", "ca.key")
    refused(creating, "BITSIFT_REDIS_CERT_KEY: cannot use ca.key")
    monkeypatch.delenv("BITSIFT_REDIS_CERT")
    refused(creating, "needs BITSIFT_REDIS_CERT")
    monkeypatch.delenv("BITSIFT_REDIS_CERT_KEY")
    refused(creating, "set BITSIFT_REDIS_CERT")
    server("CONFIG SET tls-auth-clients no")
    output(creating)
    server("CONFIG SET tls-auth-clients yes")
    monkeypatch.setenv("BITSIFT_REDIS_CERT", write("both", read("client.crt") + read("client.key")))
    output(creating)
    monkeypatch.setenv("BITSIFT_REDIS_CACERT", "missing")
    refused(creating, "BITSIFT_REDIS_CACERT: cannot use missing")


def test_the_wrong_scheme_gets_advice(secure, monkeypatch):
    server = secure()
    refused(f"info {server.secure_address.replace('rediss', 'redis')}", "use rediss://")
    monkeypatch.setenv("BITSIFT_REDIS_TIMEOUT", "0.3")
    refused(f"info rediss://127.0.0.1:{server.port}/seen", "127.0.0.1 port")
    assert server("DBSIZE") == ":0"


def test_an_idle_connection_is_kept_and_a_closed_one_is_made_again(secure):
    server = secure()
    with started(f"dedup -s {server.secure_address}") as process:
        assert ask(process, b"a\n") == b"a\n"
        connections = server("INFO stats").split("total_connections_received:")[1].split()[0]
        time.sleep(1)  # long enough that the tool tests the connection
        assert ask(process, b"a\nb\n") == b"b\n"
        assert f"total_connections_received:{connections}\r" in server("INFO stats")
        assert server("CLIENT KILL TYPE normal") == ":1"
        assert ask(process, b"b\nc\n") == b"c\n"


def test_each_node_of_a_cluster_is_reached_over_tls(secure):
    ports = [str(free_port()) for _ in range(2)]
    clustered = ["--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-port"]
    nodes = [secure(*clustered, port) for port in ports]
    for number, node in enumerate(nodes):
        node("CLUSTER SET-CONFIG-EPOCH", number + 1)
        node("CLUSTER ADDSLOTSRANGE", number * 8192, number * 8192 + 8191)
    nodes[0]("CLUSTER MEET 127.0.0.1", nodes[1].tls_port, ports[1])
    wait_until(lambda: all("cluster_state:ok" in node("CLUSTER INFO") for node in nodes))
    output(f"create -n 10k --shards 32 {nodes[0].secure_address} -", lines(range(1000)))
    assert output(f"check -c {nodes[1].secure_address}", lines(range(2000))) == b"1000\n"
    assert all(node("DBSIZE") != ":0" for node in nodes)
