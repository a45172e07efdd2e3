"""The keywords of a call with an executor, and the rules for its folders."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from ._executors import MOST_IN_ARRAY, Executor
from ._running import Call
from ._work_folder import WorkFolder


class Spread(NamedTuple):
    call: Call
    executor: Executor
    work_dir: str | None
    tasks: int | None
    earlier: list[str]
    skips_missing: bool
    report: str | None

    @property
    def is_dedup(self) -> bool:
        return self.call.command == "dedup"

    @property
    def is_forced(self) -> bool:
        return "force" in dict(self.call.settings)

    @property
    def most_tasks(self) -> int:
        return self.tasks or MOST_IN_ARRAY

    @property
    def output_dir(self) -> str:
        """Empty if there is none, which the engine refuses."""
        return dict(self.call.settings).get("output-dir") or ""

    def work_folder(self) -> WorkFolder:
        return WorkFolder(self.work_dir or os.path.join(self.output_dir, ".bitsift-work"))


def _is_within(path: str, folder: str) -> bool:
    path, folder = os.path.realpath(path), os.path.realpath(folder)
    return os.path.commonpath([path, folder]) == folder


def check_keywords(spread: Spread) -> None:
    if not hasattr(spread.executor, "submit") or isinstance(spread.executor, type):
        raise TypeError(
            "executor takes an object such as ProcessPoolExecutor() or Dask's "
            f"client.get_executor(), and not {spread.executor!r}"
        )
    if spread.tasks is not None and (not isinstance(spread.tasks, int) or spread.tasks < 1):
        raise ValueError(f"tasks needs a whole number from 1 up, not {spread.tasks!r}")
    if "" in (spread.work_dir, spread.report, *spread.earlier):
        raise ValueError("work_dir, report and earlier each need the name of a folder")


def check_folders(spread: Spread, earlier_folders: Iterable[str]) -> None:
    work = spread.work_folder().path
    for folder in spread.output_dir, spread.report, *earlier_folders:
        if folder and _is_within(folder, work):
            raise ValueError(f"{folder}: is or lies in work_dir, which needs a folder of its own")
    if spread.report and spread.output_dir and _is_within(spread.output_dir, spread.report):
        raise ValueError(f"{spread.report}: has the outputs; report needs a folder of its own")
    # A second call would take what the first one wrote there for inputs.
    seen = [path for name, path in spread.call.settings if name == "seen" and path]
    inputs = [path for path in spread.call.operands + seen if os.path.isdir(path)]
    for name, folder in ("work_dir", spread.work_dir), ("report", spread.report):
        if not folder or _is_within(folder, spread.output_dir):
            continue
        for path in inputs:
            if _is_within(folder, path):
                raise ValueError(f"{folder}: lies in the input {path}; give {name} another place")
