import pytest
from building import call
from support import BUILD


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The build, installed and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", BUILD, "--prefix", "/opt/bitsift", DESTDIR=folder)
    return (folder / "opt/bitsift").rename(folder / "moved")
