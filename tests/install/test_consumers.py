"""Programs in C and C++ that use the library in each of the three ways."""

import shlex
import shutil
from pathlib import Path

import pytest
from building import HERE, SONAME, VERSION, call, cmake_build, hide_headers, needed_by, only
from support import ROOT

CONSUMER = HERE / "consumer"
SOURCES = {"C": "main.c", "CXX": "main.cpp"}
COMPILERS = {"C": ["cc", "-std=c11"], "CXX": ["c++", "-std=c++11"]}

pytestmark = pytest.mark.parametrize("language", SOURCES)


def assert_works(program, is_shared, **environment):
    assert call(program, **environment) == "new\nnew\nseen\n"
    assert (SONAME in needed_by(program)) == is_shared


def build_and_run(language, **variables):
    cmake_build(CONSUMER, LANGUAGE=language, SOURCE=SOURCES[language], **variables)
    assert_works("build/with_shared", True)
    assert_works("build/with_static", False)


@pytest.mark.parametrize("static", [[], ["--static"]], ids=["shared", "static"])
def test_pkg_config(prefix, language, static):
    folder = only(prefix, "**/pkgconfig")
    query = ["--cflags", "--libs", *static, f"bitsift = {VERSION}"]
    flags = shlex.split(call("pkg-config", *query, PKG_CONFIG_PATH=folder))
    warnings = ["-Wall", "-Wpedantic", "-Werror"]
    call(*COMPILERS[language], *warnings, *static, CONSUMER / SOURCES[language], *flags)
    assert_works("./a.out", not static, LD_LIBRARY_PATH=folder.parent)


def test_find_package(prefix, language):
    build_and_run(language, CMAKE_PREFIX_PATH=prefix, WANTED_VERSION=VERSION)
    assert f"bitsift_DIR:PATH={prefix}/" in Path("build/CMakeCache.txt").read_text()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, with its changes, as a git URL."""

    def leave_out(folder, names):
        unwanted = ("build", ".") if Path(folder) == ROOT else "__pycache__"
        return [name for name in names if name.startswith(unwanted)]

    folder = tmp_path_factory.mktemp("git") / "bitsift"
    shutil.copytree(ROOT, folder, symlinks=True, ignore=leave_out)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@test.example"]
    for step in ("init --initial-branch main", "add .", "commit --message test"):
        call(*git, *step.split(), GIT_CONFIG_GLOBAL="/dev/null")
    return folder.as_uri()


def test_fetch_content_builds_only_the_library_and_leaks_nothing(repository, language, monkeypatch):
    # The second language takes the library's objects from the cache.
    monkeypatch.setenv("CCACHE_BASEDIR", str(Path.cwd()))
    monkeypatch.setenv("CCACHE_DIR", str(Path("../ccache").resolve()))
    monkeypatch.setenv("CCACHE_DEPEND", "1")
    hidden = hide_headers("zlib.h", "hiredis/hiredis.h", "event2/event.h")
    build_and_run(
        language,
        REPOSITORY=repository,
        CMAKE_C_COMPILER_LAUNCHER="ccache",
        CMAKE_C_FLAGS=f"-I{hidden}",
        CMAKE_CXX_FLAGS="",
        CMAKE_DISABLE_FIND_PACKAGE_ZLIB="ON",
        CMAKE_GENERATOR="Unix Makefiles",
    )
    build = Path("build")
    made = {path.name for path in (build / "_deps/bitsift-build").glob("*bitsift*")}
    assert made == {"libbitsift.a", "libbitsift.so", SONAME, f"libbitsift.so.{VERSION}"}

    assert "CMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    assert not (build / "compile_commands.json").exists()
    for target in ("with_shared", "with_static"):
        settings = (build / f"CMakeFiles/{target}.dir/flags.make").read_text().split()
        flags = {word for word in settings if word.startswith("-")} - {f"-I{hidden}"}
        assert flags == {f"-I{build.resolve()}/_deps/bitsift-src/include"}
    call("cmake", "--install", build, DESTDIR="installed")
    assert not Path("installed").exists()
