"""dedup on a real Dask cluster, and through submitit."""

import glob
import json
import os
import subprocess
import sys
from pathlib import Path

import bitsift
import pytest
import submitit
from executors import one_machine, tree, write_corpus
from support import PATIENCE, ROOT

HERE = Path(__file__).parent


def on_dask(work):
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("cannot make a network namespace here")
    command = ["unshare", "-rn", sys.executable, HERE / "on_dask.py", work]
    result = subprocess.run(command, capture_output=True, text=True, timeout=5 * PATIENCE)
    assert result.returncode == 0, result.stderr


def test_dask_with_a_worker_killed_in_each_step_and_with_tasks_repeated_and_reordered():
    write_corpus(documents=12_000, files=12)
    common = {"field": "text", "memory": "1MB"}
    calls = [
        common | {"executor": "killing", "output_dir": "out", "near": True},
        common | {"executor": "unruly", "output_dir": "paragraphs", "paragraphs": True},
        common | {"executor": "plain", "output_dir": "equal"},
        common | {"executor": "client", "output_dir": "by-client"},
    ]
    on_dask(json.dumps(calls))
    assert sorted(glob.glob("killed-in-*")) == [
        f"killed-in-{s}" for s in ("deal", "settle", "write")
    ]
    assert tree("out") == one_machine("corpus -f text --near")
    assert tree("paragraphs") == one_machine("corpus -f text --paragraphs")
    assert tree("equal") == tree("by-client") == one_machine("corpus -f text --exact")
    assert not os.path.exists("out/.bitsift-work")


def test_the_code_of_the_guide_runs():
    on_dask(ROOT / "docs/jobs/large-corpus.md")
    assert sorted(tree("out")) == ["june/00.parquet", "may/00.parquet"]


def test_submitit():
    write_corpus()
    executor = submitit.AutoExecutor("logs", cluster="local")
    bitsift.dedup("corpus", field="text", output_dir="out", executor=executor, tasks=3)
    assert tree("out") == one_machine("corpus -f text")
