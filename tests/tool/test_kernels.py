import platform
import subprocess

from support import BUILD, IS_SANITIZED


def digests(*command):
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return dict(line.split() for line in printed.splitlines())


def test_all_kernels_give_the_same_answers_and_files():
    """The ARM build also has unsigned `char`, where x86 has signed."""
    found = digests(BUILD / "tests/kernel_digest")
    expected = found["portable"]
    if platform.machine() == "x86_64" and not IS_SANITIZED:
        assert "simulated-avx512" in found
        found |= digests("qemu-aarch64", BUILD / "tests/kernel_digest_arm")
        assert "neon" in found
    assert found == dict.fromkeys(found, expected)
