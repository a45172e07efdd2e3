import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_generate_tests(metafunc):
    if "flavour" in metafunc.fixturenames:
        from servers import FLAVOURS

        metafunc.parametrize("flavour", FLAVOURS)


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
