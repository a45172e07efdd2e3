"""Runs Java programs that have only bitsift.jar, outside the checkout."""

import shutil
import subprocess

from support import BUILD, PATIENCE


def java(*arguments, class_path="", data=b""):
    """Under -Xcheck:jni, whose complaints go to standard output."""
    shutil.copy(BUILD / "bitsift.jar", ".")
    result = subprocess.run(
        ["java", "-ea", "-Xcheck:jni", "-cp", f"bitsift.jar{class_path}", *arguments],
        input=data,
        capture_output=True,
        timeout=5 * PATIENCE,
    )
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    assert b"WARNING" not in result.stdout and b"Warning" not in result.stdout
    return result
