import threading

import pytest
from proxy import running_proxy
from servers import Server

pytest.register_assert_rewrite("crawling")


@pytest.fixture
def site():
    from crawling import Site

    with Site() as served:
        served.handle_error = lambda *_: None  # a killed crawler hangs up
        threading.Thread(target=served.serve_forever).start()
        yield served
        served.shutdown()


@pytest.fixture
def shared(scratch_directory):
    """A server of one flavour, for tests that do not depend on it."""
    server = Server("debian")
    yield server
    server.remove()


@pytest.fixture
def proxy():
    with running_proxy() as running:
        yield running
