"""One wheel serves every Python from 3.11 on, whichever of them built it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import bitsift
import pytest
from support import BUILD, ROOT

OTHER_PYTHONS = sorted(ROOT.glob("build-python/python3.*"))
each_python = pytest.mark.parametrize("prefix", OTHER_PYTHONS, ids=lambda prefix: prefix.name)

EVERY_CALL = """
import pickle, sys
from bitsift import Bitmap, BloomFilter, Guard, plan

def use_all():
    with BloomFilter(10) as seen, Bitmap([1, 2]) as bits, Guard(seen, str) as guard:
        assert seen.add("a") and not seen.add("a") and seen.allow("b") and seen.allowed()
        assert "a" in pickle.loads(pickle.dumps(seen | seen))
        assert list(seen.contains_many([1])) == [False]
        guard.add("c"), guard.forget()
        assert guard.get("c") == "c" and guard.get("d") is None and guard.counts.found == 1
        assert list(seen.new_mask(["a", None], nulls=True)) == [False, True] and plan(10).bytes
        bits.discard(1), bits.add_range(5, 7), seen.clear(), seen.current_error_rate()
        assert list(bits & Bitmap.from_bitset(bits.to_bitset())) == [2, 5, 6] and bits.rank(3) == 1

def references():
    return [sys.getrefcount(shared) for shared in (None, True, False, NotImplemented)]

for _ in range(100):  # the interpreter's caches settle
    use_all()
before = references()
for _ in range(1000):
    use_all()
assert all(now > then - 500 for now, then in zip(references(), before)), references()
"""


def copy_package():
    for folder in ("bitsift", "bitsift.libs"):
        shutil.copytree(Path(bitsift.__file__).parents[1] / folder, folder)


def libraries_of_the_extension():
    readelf = ["readelf", "--dynamic", BUILD / "python/bitsift/_native.abi3.so"]
    names = re.findall(r"\(NEEDED\).*\[(.*)\]", subprocess.check_output(readelf, text=True))
    return [f"-l:{name}" for name in names]


def use_the_copy(python):
    subprocess.run([python, "-c", EVERY_CALL], env=os.environ | {"PYTHONPATH": "."}, check=True)


@each_python
def test_the_extension_built_on_a_later_python_runs_on_this_one(prefix):
    copy_package()
    includes = [f"-I{prefix}/include/{prefix.name}", f"-I{ROOT}/include", f"-I{ROOT}/engine"]
    archives = [BUILD / "engine/libbitsift_engine.a", BUILD / "libbitsift.a"]
    inputs = [*ROOT.glob("python/native/*.c"), *archives, *libraries_of_the_extension()]
    command = ["cc", "-shared", "-fPIC", *includes, *inputs, "-o", "bitsift/_native.abi3.so"]
    subprocess.run(command, check=True)
    use_the_copy(sys.executable)


@each_python
def test_the_wheel_runs_on_a_later_python(prefix):
    copy_package()
    use_the_copy(prefix / "bin/python")
