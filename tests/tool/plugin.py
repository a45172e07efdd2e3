"""A pytest plugin for both the tool's tests and the Python package's."""

import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

# "quick" leaves out the tests that are marked slow, and "slow" runs only those.
TIER = os.getenv("BITSIFT_TIER", "all")
assert TIER in ("quick", "slow", "all")


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_configure(config):
    config.addinivalue_line("markers", "any_server: the test needs only one flavour of server")
    config.addinivalue_line("markers", "slow: only scripts/test --all runs the test")


def pytest_collection_modifyitems(items):
    if TIER != "all":
        items[:] = [i for i in items if bool(i.get_closest_marker("slow")) == (TIER == "slow")]


def pytest_sessionfinish(session, exitstatus):
    if TIER != "all" and exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK


def pytest_generate_tests(metafunc):
    if "flavour" in metafunc.fixturenames:
        from servers import FLAVOURS

        names = ["debian"] if TIER == "quick" else FLAVOURS
        if metafunc.definition.get_closest_marker("any_server"):
            names = names[-1:]
        flavours = [n if n == "debian" else pytest.param(n, marks=pytest.mark.slow) for n in names]
        metafunc.parametrize("flavour", flavours)


@pytest.fixture
def start(flavour, scratch_directory):
    """Starts servers, which last until the end of the test."""
    from servers import Server

    started = []

    def start_one(*options, **more):
        started.append(Server(flavour, *options, **more))
        return started[-1]

    yield start_one
    for each in started:
        each.remove()


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def one_server(scratch_directory):
    """For tests that do not depend on the flavour."""
    from servers import Server

    server = Server("debian")
    yield server
    server.remove()


@pytest.fixture
def cluster(start):
    from servers import free_port
    from support import wait_until

    ports = [str(free_port()) for _ in range(3)]
    nodes = [start("--cluster-enabled", "yes", "--cluster-port", port) for port in ports]
    for number, node in enumerate(nodes):
        node("CLUSTER SET-CONFIG-EPOCH", number + 1)
        node("CLUSTER ADDSLOTSRANGE", number * 5462, min(number * 5462 + 5461, 16383))
    for node in nodes[:2]:
        node("CLUSTER MEET 127.0.0.1", nodes[2].port, ports[2])
    nodes[0]("CLUSTER MEET 127.0.0.1", nodes[1].port, ports[1])
    wait_until(lambda: all("cluster_state:ok" in node("CLUSTER INFO") for node in nodes))
    return nodes


@pytest.fixture(scope="session")
def other(tmp_path_factory):
    """A stand-in for RedisBloom, unless BITSIFT_OTHER_MODULE is the path of the real one."""
    if real := os.getenv("BITSIFT_OTHER_MODULE"):
        return real
    path = tmp_path_factory.mktemp("modules") / "redisbloom.so"
    source = Path(__file__).with_name("other_bloom.c")
    subprocess.check_call(["cc", "-shared", "-fPIC", source, "-o", path])
    return path
