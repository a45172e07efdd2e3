"""Leads a job through its steps on an executor. It holds no keys, and sees no records."""

import errno
import itertools
import math
import os
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from ._executors import perform_all
from ._planning import Group, Layout, lay_out
from ._running import Call, FileResult, Progress, Result, Watcher, result_of
from ._spread import Spread, check_keywords
from ._tasks import Lease, Order, Receipt, Step, answer_files
from ._work_folder import read_json, write_json

_WORTHWHILE_KEYS = 2_000_000  # a smaller partition would mostly open files
_REPORT_SUFFIX = ".matches.jsonl"  # as in engine/steps/report.h
_MOST_WARNINGS = 5
_COUNTED_LINES = re.compile(r"([\d,]+) lines? (had .*, and) (?:was|were) (.*)")


class _Driver:
    def __init__(self, spread: Spread, layout: Layout, show: Watcher | None) -> None:
        self._spread, self._layout, self._show = spread, layout, show
        self._plan = layout.plan
        self._work = spread.work_folder()
        self._lease = self._work / f"{layout.digest}.lease"
        self._sets = [] if spread.is_dedup else [self._work / f"{layout.set_digest}.bsf"]
        self._inputs = [group for group in layout.groups if not group.is_seen]
        self._key_files = [file for job in layout.earlier for file in job.key_files]
        self._key_files += [self._work / name for name in self._plan["key_files"]]
        self._labels = [label for job in layout.earlier for label in job.plan["labels"]]
        self._labels += self._plan["labels"]
        readings = self._inputs + (layout.groups if spread.is_dedup else [])
        self._progress = Progress(0, 0, sum(group.size for group in readings) or None)
        self._partitions = 0

    # ---- Tasks ----

    def _order(self, paths: list[str], receipt: str | None, **task: object) -> Order:
        if self._spread.report:
            task["report"] = os.fsencode(os.path.realpath(self._spread.report))
        call = Call(self._spread.call.command, self._layout.settings, self._sets + paths, task)
        return Order(call, self._lease, self._partitions, receipt, os.urandom(16).hex())

    def _order_for(self, group: Group, receipt: str, **task: object) -> Order:
        task |= {
            "key_file": os.fsencode(self._work / group.key_file),
            "history": group.files[0].history,
        }
        return self._order([file.path for file in group.files], receipt, **task)

    def _read_groups(
        self, groups: list[Group], receipts: list[Receipt | None], orders: list[Order]
    ) -> list[Receipt]:
        """Performs the orders that have no receipt."""
        self._progress = self._progress._replace(records=0)
        taken: dict[int, Receipt] = {}

        def take(number: int, receipt: Receipt) -> None:
            taken[number] = receipt
            records, size, total = self._progress
            self._progress = Progress(
                records + receipt["records"], size + groups[number].size, total
            )
            if self._show:
                self._show(self._progress)

        for number, receipt in enumerate(receipts):
            if receipt:
                take(number, receipt)
        lacking = {number: order for number, order in enumerate(orders) if number not in taken}
        perform_all(self._spread.executor, lacking, take)
        return [taken[number] for number in range(len(groups))]

    # ---- Outputs ----

    def _outputs_of(self, group: Group) -> list[str]:
        return [os.path.join(self._spread.output_dir, name) for name in group.names]

    def _reports_of(self, group: Group) -> list[str]:
        report = self._spread.report
        return [os.path.join(report, name + _REPORT_SUFFIX) for name in group.names if report]

    def _receipt_path(self, group: Group) -> str:
        return self._work / f"{self._layout.digest}-{group.digest}.written"

    def _receipt_of_outputs(self, group: Group) -> Receipt | None:
        receipt: Receipt | None = read_json(self._receipt_path(group))
        if not receipt:
            return None
        outputs = self._outputs_of(group)
        for path, (_, _, size) in zip(outputs, receipt["outputs"], strict=True):
            if os.path.exists(path) and os.path.getsize(path) != size:
                if self._spread.is_forced:
                    return None
                cause = "has changed since it was written; force=True replaces it"
                raise OSError(errno.EEXIST, cause, path)
        return receipt if all(map(os.path.exists, outputs + self._reports_of(group))) else None

    # ---- Steps ----

    def _begin(self) -> None:
        layout = self._layout
        self._work.write_plan(self._plan)
        self._work.keep_only({layout.digest, *(group.digest for group in layout.groups)})
        labels = self._labels if self._spread.report else []
        write_json(
            self._lease,
            Lease(secrets=self._plan["secrets"], key_files=self._key_files, labels=labels),
        )
        # The workers may not reach check's set itself, and it may change while they work.
        for copy in self._sets:
            shutil.copyfile(self._spread.call.operands[0], copy + ".part")
            os.replace(copy + ".part", copy)

    def _deal(self) -> list[Receipt]:
        orders, receipts = [], []
        for group in self._layout.groups:
            path = self._work / f"{group.digest}.dealt"
            orders.append(
                self._order_for(group, path, step=Step.DEAL, are_seen_lists=group.is_seen)
            )
            receipts.append(
                read_json(path) if os.path.exists(self._work / group.key_file) else None
            )
        return self._read_groups(self._layout.groups, receipts, orders)

    def _settle(self) -> None:
        keys = self._plan["hashes"] + sum(job.plan["hashes"] for job in self._layout.earlier)
        for_speed = min(math.ceil(keys / _WORTHWHILE_KEYS), self._spread.most_tasks)
        self._partitions = max(math.ceil(keys / self._layout.most_keys), for_speed, 1)
        task = {
            "step": Step.SETTLE,
            "unanswered_files": len(self._key_files) - len(self._inputs),
            "expected_keys": keys // self._partitions,
        }
        orders = {
            number: self._order([], None, partition=number, **task)
            for number, path in enumerate(answer_files(self._lease, self._partitions))
            if not os.path.exists(path)
        }
        perform_all(self._spread.executor, orders, lambda *_: None)

    def _write(self, receipts: list[Receipt | None], runs: list[int]) -> list[Receipt]:
        self._plan["has_outputs"] = True
        self._work.write_plan(self._plan)
        sizes = [len(group.files) for group in self._inputs]
        first_labels = itertools.accumulate(sizes, initial=len(self._labels) - sum(sizes))
        first_runs = itertools.accumulate(runs, initial=0)
        orders = [
            self._order_for(
                group,
                self._receipt_path(group),
                step=Step.WRITE,
                names=tuple(map(os.fsencode, group.names)),
                first_run=next(first_runs, 0),
                first_label=next(first_labels),
            )
            for group in self._inputs
        ]
        return self._read_groups(self._inputs, receipts, orders)

    def _finish(self) -> None:
        self._plan["is_finished"] = True
        self._work.write_plan(self._plan)
        self._work.remove_passing_files()
        paths = (self._outputs_of(group) + self._reports_of(group) for group in self._inputs)
        self._work.remove_drafts(map(os.path.dirname, itertools.chain(*paths)))
        if not self._spread.work_dir:
            self._work.remove()

    def run(self) -> list[Receipt]:
        receipts = [self._receipt_of_outputs(group) for group in self._inputs]
        self._begin()
        runs = []
        if self._spread.is_dedup:
            dealt = self._deal()
            runs = [receipt["runs"] for receipt in dealt[-len(self._inputs) :]]
            self._plan["hashes"] = sum(receipt["keys"] for receipt in dealt)
            if not all(receipts):
                self._settle()
        written = self._write(receipts, runs)
        self._finish()
        return written

    def results_of(self, written: list[Receipt]) -> Iterator[FileResult]:
        for group, receipt in zip(self._inputs, written, strict=True):
            files = zip(group.files, self._outputs_of(group), receipt["outputs"], strict=True)
            for file, output, (records, kept, _) in files:
                yield FileResult(file.given, output, records, kept, records - kept)


def _merge_warnings(texts: Iterable[str]) -> list[str]:
    """A thousand tasks may each have counted some lines."""
    lines: Counter[str] = Counter()
    others: dict[str, None] = {}
    for text in texts:
        if match := _COUNTED_LINES.fullmatch(text):
            lines[f"{match[2]} {{}} {match[3]}"] += int(match[1].replace(",", ""))
        else:
            others[text] = None
    merged = list(others)[:_MOST_WARNINGS]
    for rest, count in lines.items():
        merged.append(
            f"1 line {rest.format('was')}"
            if count == 1
            else f"{count:,} lines {rest.format('were')}"
        )
    return merged


def drive(spread: Spread, warn: Callable[[str], None], show: Watcher | None) -> Result:
    started_at = time.monotonic()
    check_keywords(spread)
    work = spread.work_folder()
    last = work.read_plan()
    layout = lay_out(spread, last, warn)
    driver = _Driver(spread, layout, show)
    modes = {file.status.st_mode for group in layout.groups for file in group.files}
    with work.held(last, {*modes, os.stat(spread.output_dir).st_mode}):
        written = driver.run()
    for text in _merge_warnings(text for receipt in written for text in receipt["warnings"]):
        warn(text)
    files = list(driver.results_of(written))
    emptied = [file.input for file in files if file.records and not file.kept]
    if emptied and layout.earlier and "invert" not in dict(spread.call.settings):
        warn(
            f"{len(emptied):,} of the inputs had no new record, such as {emptied[0]}; it may have "
            "been an input of an earlier job"
        )
    return result_of(files, time.monotonic() - started_at)
