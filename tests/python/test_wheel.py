"""The wheel that scripts/build-wheel makes, away from the checkout and from any compiler."""

import subprocess
import sys
import zipfile
from pathlib import Path

from support import PACKERS, ROOT, pack, read, run, write

[WHEEL] = ROOT.glob("build-python/dist/*.whl")

MAIN_JOB = """
import bitsift, sys

with bitsift.BloomFilter.open("seen.bsf", "c", keys="url") as seen:
    urls = sys.stdin.read().split()
    print(*(url for url, is_new in zip(urls, seen.new_mask(urls)) if is_new))
domains = bitsift.BloomFilter(keys="domain")
assert domains.add("b\\u00fccher.test") and "xn--bcher-kva.test" in domains
mapped = {line.split()[-1] for line in open("/proc/self/maps")}
libraries = [path for path in mapped if "idn2" in path or "unistring" in path]
assert len(libraries) == 2 and all(path.startswith(sys.prefix) for path in libraries), libraries
for name in ["zstd", "lzma", "bz2", "isal"]:
    assert any(path.startswith(sys.prefix) and f"lib{name}" in path for path in mapped), name
assert bitsift.__file__.startswith(sys.prefix)
"""


def test_it_installs_and_runs_with_nothing_else():
    assert "-cp311-abi3-manylinux_" in WHEEL.name
    subprocess.run([sys.executable, "-m", "venv", "fresh"], check=True)
    programs = Path("fresh/bin").resolve()
    alone = {"env": {"PATH": str(programs)}, "check": True, "text": True}
    subprocess.run(["pip", "install", "-q", "--no-index", "--only-binary=:all:", WHEEL], **alone)
    for urls, new in [
        ("http://b.test/ http://a.test/ HTTP://B.test/#x", "http://b.test/ http://a.test/"),
        ("http://a.test/ http://c.test/", "http://c.test/"),
    ]:
        done = subprocess.run(
            ["python", "-c", MAIN_JOB], input=urls, stdout=subprocess.PIPE, **alone
        )
        assert done.stdout == new + "\n"

    Path("corpus").mkdir()
    for number, (program, suffix) in enumerate(PACKERS.items()):
        records = b'{"text": "all"}\n{"text": "%d"}\n' % number
        write(f"corpus/part.jsonl{suffix}", pack(program, records))
    call = 'import bitsift; bitsift.dedup("corpus/", field="text", exact=True, output_dir="out")'
    subprocess.run(["python", "-c", call], **alone)
    arguments = "dedup corpus/ -f text --exact --output-dir"
    subprocess.run(["bitsift", *arguments.split(), "installed"], **alone)
    run(f"{arguments} built")
    for program, suffix in PACKERS.items():
        [packed] = {read(f"{out}/part.jsonl{suffix}") for out in ["out", "installed", "built"]}
        assert pack(program, packed, "-d").count(b"\n") == 1 + (program == "bzip2")


def test_it_has_its_types_and_the_licences_of_what_it_holds():
    names = {Path(name).name for name in zipfile.ZipFile(WHEEL).namelist()}
    assert {
        "py.typed",
        "_native.pyi",
        "LICENSE",
        "LGPL-3",
        "libidn2-0.txt",
        "libzstd1.txt",
    } <= names
