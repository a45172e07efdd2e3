"""Both compilers, with and without the optional libraries."""

import gzip
import shutil
from pathlib import Path

import pytest
from building import assert_dedup_works, attempt, call, cmake_build, hide_headers, needed_by
from support import ROOT

TOOL = "build/bitsift"
ADDRESS = "redis://user:secret@127.0.0.1:1/seen"
LATER_HIREDIS = ROOT / "build-servers/hiredis/usr"
NEEDS = {
    f"dedup --state {ADDRESS}": "hiredis",
    f"create {ADDRESS}": "hiredis",
    f"add {ADDRESS}": "hiredis",
    f"check {ADDRESS}": "hiredis",
    f"allow {ADDRESS}": "hiredis",
    f"info {ADDRESS}": "hiredis",
    f"copy {ADDRESS} copy.bsf": "hiredis",
    f"copy seen.bsf {ADDRESS}": "hiredis",
    f"import --from redisbloom {ADDRESS} copy.bsf": "hiredis",
    "serve seen.bsf --socketmap unix:socket": "libevent",
}
UNPACKERS = {"zstd": "libzstd", "xz": "liblzma", "bzip2": "libbz2"}
OPTIONAL = ("libhiredis.", "libevent", "libisal", *UNPACKERS.values())


def optional_libraries():
    return [name for name in needed_by(TOOL) if name.startswith(OPTIONAL)]


def assert_only_gzip_is_unpacked():
    text = "".join(f"{number}\n" for number in range(200_000))
    Path("list").write_text(text)
    Path("list.gz").write_bytes(gzip.compress(text.encode()) * 2)
    call(TOOL, "dedup", "--force", "--output-dir", "out", "list.gz")
    assert gzip.decompress(Path("out/list.gz").read_bytes()).decode() == text
    for program, library in UNPACKERS.items():
        call("sh", "-c", f"{program} < list > packed")
        result = attempt(TOOL, "dedup", "list", "packed")
        assert (result.returncode, result.stdout) == (2, "")
        assert f"needs {library}, and this bitsift was built without it" in result.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_without_the_optional_libraries_and_then_with_them(compiler):
    hidden = hide_headers(
        "hiredis/hiredis.h", "event2/event.h", "isa-l/igzip_lib.h", "zstd.h", "lzma.h", "bzlib.h"
    )
    cmake_build(
        ROOT,
        CMAKE_C_COMPILER=compiler,
        CMAKE_C_FLAGS=f"-I{hidden}",
        CMAKE_BUILD_TYPE="None",
        BITSIFT_WERROR="ON",
        HIREDIS_LIBRARY="OFF",  # as if the search had failed
        **{f"BITSIFT_{name}": "OFF" for name in ("LIBEVENT", "ISAL", "ZSTD", "LZMA", "BZ2")},
    )
    assert optional_libraries() == []
    assert_dedup_works(TOOL)
    assert_only_gzip_is_unpacked()
    call(TOOL, "create", "seen.bsf")
    for arguments, library in NEEDS.items():
        result = attempt(TOOL, *arguments.split())
        assert (result.returncode, result.stdout) == (2, "")
        assert f"needs {library}, and this bitsift was built without it" in result.stderr

    insisting = attempt("cmake", "-DBITSIFT_HIREDIS=ON", "build")
    assert insisting.returncode != 0 and "hiredis was not found" in insisting.stderr

    shutil.rmtree(hidden)
    call(
        "cmake",
        "-UHIREDIS_*",
        "-UBITSIFT_*",
        "-DBITSIFT_WERROR=ON",  # as before, or make would compile the library again
        "-DBITSIFT_HIREDIS_SSL=OFF",
        f"-DCMAKE_PREFIX_PATH={LATER_HIREDIS}",
        "build",
    )
    cmake_build(ROOT)
    assert len(optional_libraries()) == len(OPTIONAL)
    assert_dedup_works(TOOL)
    secure = ["info", ADDRESS.replace("redis", "rediss")]
    assert (
        "TLS needs hiredis_ssl, and this bitsift was built without it"
        in attempt(TOOL, *secure).stderr
    )

    if LATER_HIREDIS.exists() or Path("/usr/include/hiredis/hiredis_ssl.h").exists():
        cmake_build(ROOT, BITSIFT_HIREDIS_SSL="AUTO")
        libraries = ":".join(map(str, LATER_HIREDIS.glob("lib/*")))
        assert "Connection refused" in attempt(TOOL, *secure, LD_LIBRARY_PATH=libraries).stderr


def test_an_xxhash_with_another_xxh3_is_refused():
    Path("xxhash.h").write_text(
        "#include_next <xxhash.h>\n#undef XXH_VERSION_NUMBER\n#define XXH_VERSION_NUMBER 703\n"
    )
    check = ["cc", "-fsyntax-only", f"-I{ROOT}/include", f"-I{ROOT}/src"]
    call(*check, ROOT / "src/kernels/portable.c")
    result = attempt(*check, "-I.", ROOT / "src/kernels/portable.c")
    assert result.returncode != 0 and "xxHash 0.8.0 or later" in result.stderr
