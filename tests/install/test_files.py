"""What `cmake --install` and CPack give."""

import gzip
import os
import re
import shutil
from pathlib import Path

import pytest
from building import HERE, SONAME, VERSION, assert_dedup_works, attempt, call, needed_by, only
from support import BUILD, ROOT, TOOL

# Ubuntu's small images put a notice in the place of man.
MAN = shutil.which("man.REAL") or "man"


def symbols(*arguments):
    table = call("nm", "--defined-only", *arguments)
    return sorted(re.findall(r"^\w+ \w (\S+)$", table, re.MULTILINE))


def test_the_installed_files(prefix):
    library = only(prefix, "**/libbitsift.a").parent.relative_to(prefix)
    files = {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}
    # CMake names one more after the build type.
    assert {name for name in files if "bitsift-targets-" not in name} == {
        "bin/bitsift",
        "include/bitsift.h",
        *(f"include/bitsift/{part.name}" for part in (ROOT / "include/bitsift").iterdir()),
        f"{library}/libbitsift.a",
        f"{library}/libbitsift.so",
        f"{library}/{SONAME}",
        f"{library}/libbitsift.so.{VERSION}",
        f"{library}/bitsift/bitsift-redis.so",
        f"{library}/pkgconfig/bitsift.pc",
        f"{library}/cmake/bitsift/bitsift-config.cmake",
        f"{library}/cmake/bitsift/bitsift-config-version.cmake",
        f"{library}/cmake/bitsift/bitsift-targets.cmake",
        "lib/systemd/system/bitsift-serve.service",
        "share/bash-completion/completions/bitsift",
        "share/zsh/site-functions/_bitsift",
        "share/man/man1/bitsift.1",
        "share/doc/bitsift/LICENSE",
        "share/java/bitsift.jar",
        *(
            f"share/maven-repo/bitsift/bitsift/{VERSION}/bitsift-{VERSION}{ending}{more}"
            for ending in (".pom", ".jar", "-sources.jar", "-javadoc.jar")
            for more in ("", ".sha1")
        ),
    }
    assert_dedup_works(prefix / "bin/bitsift")


def test_the_shared_library_exports_the_listed_symbols(prefix):
    listed = sorted((HERE / "symbols.txt").read_text().split())
    assert symbols("--dynamic", only(prefix, "**/libbitsift.so")) == listed
    assert [name for name in listed if not name.startswith("bitsift_")] == []


def test_the_static_library_keeps_to_its_prefixes(prefix):
    names = symbols("--extern-only", only(prefix, "**/libbitsift.a"))
    assert {name.split("_")[0] for name in names} == {"bitsift", "bs"}


def test_the_module_is_executable_and_exports_only_its_entry(prefix):
    module = only(prefix, "**/bitsift-redis.so")
    assert os.access(module, os.X_OK)
    assert symbols("--dynamic", module) == ["RedisModule_OnLoad"]


@pytest.mark.parametrize("name", ["bitsift.1", "completion.bash", "completion.zsh"])
def test_what_is_made_from_the_option_table_is_current(name):
    made = call(BUILD / "cli/bitsift_generate", name)
    assert (ROOT / "packaging" / name).read_text() == made, "build the target update_packaging"


def test_man_shows_all_of_the_help(prefix):
    terminal = {"MANWIDTH": "100", "LC_ALL": "C.UTF-8"}
    page = attempt(MAN, "--warnings=w", "-M", prefix / "share/man", "bitsift", **terminal)
    assert (page.returncode, page.stderr) == (0, "")
    shown = " ".join(page.stdout.split())
    for name in re.findall(r"^  (\w+) +[A-Z]", call(TOOL, "--help"), re.MULTILINE):
        for line in call(TOOL, name, "--help").removeprefix("Usage:").splitlines():
            assert line.endswith(":") or " ".join(line.split()) in shown
    assert "EXIT STATUS 0 success" in shown and "ENVIRONMENT BITSIFT_" in shown


def test_systemd_accepts_the_unit():
    call("cmake", "--install", BUILD, "--prefix", "with space")
    unit = Path("with space/lib/systemd/system/bitsift-serve.service").resolve()
    verdict = attempt("systemd-analyze", "verify", "--man=no", unit)
    assert (verdict.returncode, verdict.stdout, verdict.stderr) == (0, "", "")
    os.remove("with space/bin/bitsift")
    assert "is not executable" in attempt("systemd-analyze", "verify", "--man=no", unit).stderr


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    if not shutil.which("dpkg-deb"):
        pytest.skip("not Debian or Ubuntu")
    folder = tmp_path_factory.mktemp("deb")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return only(folder, f"bitsift_{VERSION}_*.deb")


@pytest.fixture
def usr(deb, scratch_directory):
    call("dpkg-deb", "--extract", deb, ".")
    return Path("usr").resolve()


def test_dedup_from_the_unpacked_deb(usr):
    urls = [f"https://site.example/{number}\n" for number in range(50_000)]
    Path("urls.gz").write_bytes(gzip.compress("".join(urls + urls[::3]).encode()))
    dedup = [usr / "bin/bitsift", "dedup", "--keys", "url", "--state", "seen.bsf"]
    assert call(*dedup, "urls.gz").splitlines(keepends=True) == urls
    assert call(*dedup, data=urls[0] + "https://new.example/\n") == "https://new.example/\n"


def test_dedup_in_java_from_the_unpacked_deb(usr):
    example = ["-cp", usr / "share/java/bitsift.jar", ROOT / "examples/Dedup.java", "seen.bsf"]
    assert call("java", *example, data="b\na\nb\n") == "b\na\n"


def test_the_deb_depends_on_every_library_that_it_loads(deb, usr):
    depends = set(re.findall(r"(?:^|, )([^\s,]+)", call("dpkg-deb", "--field", deb, "Depends")))
    for program in [usr / "bin/bitsift", *usr.rglob("*.so")]:
        assert "PATH)" not in call("readelf", "--dynamic", program)  # RPATH or RUNPATH
        for library in needed_by(program):
            owners = re.findall(r"^[^:]+", call("dpkg", "--search", f"*/{library}"), re.MULTILINE)
            assert depends & set(owners), library
    assert "libidn2-dev" in depends


def test_the_deb_has_debians_layout(usr):
    assert "BITSIFT(1)" in call(MAN, "--local-file", usr / "share/man/man1/bitsift.1.gz")
    assert (usr / "share/zsh/vendor-completions/_bitsift").is_file()
    assert (usr / "share/doc/bitsift/copyright").is_file()
    unit = usr / "lib/systemd/system/bitsift-serve.service"
    assert 'ExecStart="/usr/bin/bitsift" serve ' in unit.read_text()
