"""Leads a job through its steps on an executor. It holds no keys, and sees no records."""

import errno
import itertools
import math
import os
import shutil
import time
from collections.abc import Callable
from typing import NamedTuple

from . import _planning
from ._earlier import find_earlier
from ._executors import Executor, perform_all
from ._planning import Group
from ._running import Call, FileResult, Progress, Result, Settings, Watcher, result_of
from ._tasks import Lease, Order, Receipt, Step, answer_files
from ._work_folder import Plan, WorkFolder, digest_of, read_json, write_json

_USUAL_MOST_TASKS = 1000  # Slurm's default limit on a job array
_WORTHWHILE_KEYS = 2_000_000  # a smaller partition would mostly open files
_MOST_WARNINGS = 10
_REPORT_SUFFIX = ".matches.jsonl"  # as in engine/steps/report.h


class Spread(NamedTuple):
    """The keywords that only a call with an executor has."""

    executor: Executor
    work_dir: str | None
    tasks: int | None
    earlier: list[str]
    report: str | None


def _is_within(path: str, folder: str) -> bool:
    path, folder = os.path.realpath(path), os.path.realpath(folder)
    return os.path.commonpath([path, folder]) == folder


class Driver:
    def __init__(
        self, call: Call, spread: Spread, warn: Callable[[str], None], show: Watcher | None
    ) -> None:
        if not callable(getattr(spread.executor, "submit", None)) or isinstance(spread.executor, type):
            raise TypeError("executor takes a concurrent.futures.Executor, or anything with its submit")
        if spread.tasks is not None and (not isinstance(spread.tasks, int) or spread.tasks < 1):
            raise ValueError(f"tasks needs a whole number from 1 up, not {spread.tasks!r}")
        if "" in (spread.work_dir, spread.report, *spread.earlier):
            raise ValueError("work_dir, report and earlier each need the name of a folder")
        self._call, self._spread, self._warn, self._show = call, spread, warn, show
        self._most_tasks = spread.tasks or _USUAL_MOST_TASKS
        self._is_dedup = call.command == "dedup"
        self._may_replace = "force" in dict(call.settings)
        self._output_dir = dict(call.settings).get("output-dir") or ""
        self._work = WorkFolder(spread.work_dir or os.path.join(self._output_dir, ".bitsift-work"))
        self._earlier = find_earlier(spread.earlier, may_lack_some=self._may_replace)
        self._progress = Progress(0, 0, None)
        self._partitions = 0

    # ---- The plan ----

    def _check_folders(self) -> None:
        """A second call must not take what the first one wrote for an input."""
        work, report = self._work.path, self._spread.report
        for folder in self._output_dir, report, *(job.folder.path for job in self._earlier):
            if folder and _is_within(folder, work):
                raise ValueError(f"{folder}: is or lies in work_dir, which needs a folder of its own")
        if report and _is_within(self._output_dir, report):
            raise ValueError(f"{report}: has the outputs; report needs a folder of its own")
        seen = [path for name, path in self._call.settings if name == "seen" and path]
        for name, folder in ("work_dir", self._spread.work_dir), ("report", report):
            if folder and not _is_within(folder, self._output_dir):
                for path in self._call.operands + seen:
                    if os.path.isdir(path) and _is_within(folder, path):
                        raise ValueError(f"{folder}: lies in the input {path}; give {name} another place")

    def _settings_of_tasks(self) -> Settings:
        return [
            (name, os.path.realpath(self._output_dir) if name == "output-dir" else value)
            for name, value in self._call.settings
            if name != "seen"
        ]

    def _make_plan(self, last: Plan | None) -> None:
        call = self._call
        if last and last["has_outputs"] and not self._may_replace:
            call = call._replace(settings=[*call.settings, ("force", None)])
        findings = _planning.survey(call, self._spread.report, self._earlier, self._warn)
        self._most_keys = findings.most_keys
        self._files = _planning.files_in(findings)
        self._settings = self._settings_of_tasks()
        # The rest of what decides the outputs, as if it were options.
        settings = [*self._settings, ("the function", call.command)]
        if self._spread.report:
            settings.append(("report", os.path.realpath(self._spread.report)))
        self._set_digest = "" if self._is_dedup else _planning.digest_of_file(call.operands[0])
        settings.append(("the set", self._set_digest))
        self._plan = _planning.make_plan(settings, self._files, findings, self._earlier, last)
        if last and last["has_outputs"] and not self._may_replace:
            if change := _planning.describe_change(last["purpose"], self._plan["purpose"]):
                raise ValueError(
                    f"{self._work.path}: its job has written outputs, and {change}; give another "
                    "output_dir and work_dir, or force=True to replace what they have"
                )
        self._groups = _planning.groups_of(self._files, self._most_tasks, self._settings, self._plan)
        if self._is_dedup:
            self._plan["key_files"] = [f"{group.digest}.keys" for group in self._groups]
        digests = [group.digest for group in self._groups]
        earlier = [job.plan["key_files"] for job in self._earlier]
        self._digest = digest_of(self._plan["purpose"], digests, earlier, self._most_tasks)
        self._lease = self._work / f"{self._digest}.lease"

    def _begin(self) -> None:
        self._work.write_plan(self._plan)
        digests = (group.digest for group in self._groups)
        self._work.keep_only({self._digest, self._set_digest, *digests})
        plans = [*(job.plan for job in self._earlier), self._plan]
        key_files = [file for job in self._earlier for file in job.key_files]
        lease = Lease(
            secrets=self._plan["secrets"],
            key_files=key_files + [self._work / name for name in self._plan["key_files"]],
            labels=[label for plan in plans if self._spread.report for label in plan["labels"]],
        )
        write_json(self._lease, lease)
        self._sets = [] if self._is_dedup else [self._copy_set()]
        readings = [group.size * (self._is_dedup + (not group.is_seen)) for group in self._groups]
        self._progress = Progress(0, 0, sum(readings))

    def _copy_set(self) -> str:
        """The workers may not reach the set itself, and it may change while they work."""
        copy = self._work / f"{self._set_digest}.bsf"
        if not os.path.exists(copy):
            shutil.copy(self._call.operands[0], f"{copy}.part")
            os.replace(f"{copy}.part", copy)
        return copy

    # ---- The steps ----

    def _order(self, files: list[_planning.File], receipt: str | None, **task: object) -> Order:
        if self._spread.report:
            task["report"] = os.fsencode(os.path.realpath(self._spread.report))
        operands = self._sets + [file.path for file in files]
        call = Call(self._call.command, self._settings, operands, task)
        return Order(call, self._lease, self._partitions, receipt, os.urandom(16).hex())

    def _order_for(self, group: Group, receipt: str, **task: object) -> Order:
        key_file = os.fsencode(self._work / f"{group.digest}.keys")
        history = group.files[0].history
        return self._order(group.files, receipt, key_file=key_file, history=history, **task)

    def _read_groups(
        self, groups: list[Group], receipts: list[Receipt | None], orders: list[Order]
    ) -> list[Receipt]:
        """Performs the orders that have no receipt."""
        self._progress = self._progress._replace(records=0)
        taken: dict[int, Receipt] = {}

        def take(number: int, receipt: Receipt) -> None:
            taken[number] = receipt
            records, size, total = self._progress
            self._progress = Progress(records + receipt["records"], size + groups[number].size, total)
            if self._show:
                self._show(self._progress)

        for number, receipt in enumerate(receipts):
            if receipt:
                take(number, receipt)
        lacking = {number: order for number, order in enumerate(orders) if number not in taken}
        perform_all(self._spread.executor, lacking, take)
        return [taken[number] for number in range(len(groups))]

    def _deal(self) -> list[Receipt]:
        orders, receipts = [], []
        for group in self._groups:
            path = self._work / f"{group.digest}.dealt"
            orders.append(self._order_for(group, path, step=Step.DEAL, are_seen_lists=group.is_seen))
            has_keys = os.path.exists(self._work / f"{group.digest}.keys")
            receipts.append(read_json(path) if has_keys else None)
        return self._read_groups(self._groups, receipts, orders)

    def _settle(self, keys: int) -> None:
        keys += sum(job.plan["hashes"] for job in self._earlier)
        for_speed = min(math.ceil(keys / _WORTHWHILE_KEYS), self._most_tasks)
        self._partitions = max(math.ceil(keys / self._most_keys), for_speed, 1)
        unanswered = sum(len(job.plan["key_files"]) for job in self._earlier)
        unanswered += sum(group.is_seen for group in self._groups)
        task = {"unanswered_files": unanswered, "expected_keys": keys // self._partitions}
        orders = {
            number: self._order([], None, step=Step.SETTLE, partition=number, **task)
            for number, path in enumerate(answer_files(self._lease, self._partitions))
            if not os.path.exists(path)
        }
        perform_all(self._spread.executor, orders, lambda *_: None)

    def _outputs_of(self, group: Group) -> list[str]:
        return [os.path.join(self._output_dir, file.name) for file in group.files if file.name]

    def _reports_of(self, group: Group) -> list[str]:
        report = self._spread.report
        names = (file.name for file in group.files)
        return [os.path.join(report, f"{name}{_REPORT_SUFFIX}") for name in names if report]

    def _written(self, group: Group) -> str:
        return self._work / f"{self._digest}-{group.digest}.written"

    def _receipt_of_outputs(self, group: Group) -> Receipt | None:
        receipt: Receipt | None = read_json(self._written(group))
        if not receipt:
            return None
        is_whole = all(map(os.path.exists, self._reports_of(group)))
        for path, (_, _, size) in zip(self._outputs_of(group), receipt["outputs"], strict=True):
            if not os.path.exists(path):
                is_whole = False
            elif os.path.getsize(path) != size:
                if not self._may_replace:
                    raise OSError(errno.EEXIST, "has changed since it was written; force=True replaces it", path)
                is_whole = False
        return receipt if is_whole else None

    def _write(self, groups: list[Group], receipts: list[Receipt | None], runs: list[int]) -> list[Receipt]:
        self._plan["has_outputs"] = True
        self._work.write_plan(self._plan)
        lists_before = sum(len(job.plan["labels"]) for job in self._earlier)
        lists_before += sum(file.name is None for file in self._files)
        first_runs = itertools.accumulate(runs, initial=0)
        first_labels = itertools.accumulate((len(group.files) for group in groups), initial=lists_before)
        orders = [
            self._order_for(
                group,
                self._written(group),
                step=Step.WRITE,
                names=tuple(os.fsencode(file.name) for file in group.files if file.name),
                first_run=next(first_runs, 0),
                first_label=next(first_labels),
            )
            for group in groups
        ]
        return self._read_groups(groups, receipts, orders)

    def _finish(self, groups: list[Group]) -> None:
        self._plan["is_finished"] = True
        self._work.write_plan(self._plan)
        for path in self._lease, *answer_files(self._lease, self._partitions), *self._sets:
            os.remove(path)
        paths = (path for group in groups for path in self._outputs_of(group) + self._reports_of(group))
        self._work.remove_drafts(map(os.path.dirname, paths))
        if not self._spread.work_dir:
            self._work.remove()

    def _run_steps(self) -> list[tuple[Group, Receipt]]:
        groups = [group for group in self._groups if not group.is_seen]
        receipts = [self._receipt_of_outputs(group) for group in groups]
        self._begin()
        runs = []
        if self._is_dedup:
            dealt = self._deal()
            runs = [receipt["runs"] for receipt in dealt[-len(groups) :]]
            self._plan["hashes"] = sum(receipt["keys"] for receipt in dealt)
            if not all(receipts):
                self._settle(self._plan["hashes"])
        written = self._write(groups, receipts, runs)
        self._finish(groups)
        return list(zip(groups, written, strict=True))

    # ---- The result ----

    def _pass_on_warnings(self, written: list[tuple[Group, Receipt]]) -> None:
        places: dict[str, list[str]] = {}
        for group, receipt in written:
            for text in receipt["warnings"]:
                places.setdefault(text, []).extend(file.given for file in group.files)
        for text, paths in list(places.items())[:_MOST_WARNINGS]:
            self._warn(f"in a task with {paths[0]}: {text}")
        if len(places) > _MOST_WARNINGS:
            self._warn(f"the tasks gave {len(places) - _MOST_WARNINGS:,} more warnings")

    def run(self) -> Result:
        started_at = time.monotonic()
        self._check_folders()
        last = self._work.read_plan()
        self._make_plan(last)
        with self._work.held(_planning.mode_for(self._files)):
            if self._work.read_plan() != last:
                raise OSError(errno.EBUSY, "another call is using it", self._work.path)
            written = self._run_steps()
        self._pass_on_warnings(written)
        files = [
            FileResult(file.given, output, records, kept, records - kept)
            for group, receipt in written
            for file, output, (records, kept, _) in zip(
                group.files, self._outputs_of(group), receipt["outputs"], strict=True
            )
        ]
        return result_of(files, time.monotonic() - started_at)
