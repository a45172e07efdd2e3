"""What a worker does with one task. engine/steps/task.h describes the steps."""

import enum
import hashlib
import json
import os
from typing import NamedTuple, TypedDict

from . import _native
from ._running import Call, Job, Progress
from ._work_folder import draft_suffix, read_json, write_json


class Step(enum.IntEnum):
    PLAN = 0
    DEAL = 1
    SETTLE = 2
    WRITE = 3


class Receipt(TypedDict):
    """What a task has found. With one in the work folder, it need not be done again."""

    records: int
    keys: int
    runs: int
    warnings: list[str]
    outputs: list[tuple[int, int, int]]  # the records, the kept ones and the bytes of each


class Lease(TypedDict):
    """What would make each order as large as the job. The file exists while the job may go on."""

    secrets: list[str]
    key_files: list[str]
    labels: list[str]  # only for a report


class Order(NamedTuple):
    call: Call
    lease: str
    partitions: int
    receipt: str | None  # settle needs none beside its answer file
    token: str  # Dask would take two equal orders for one
    version: str = _native.version


def answer_files(lease: str, partitions: int) -> list[str]:
    return [f"{lease.removesuffix('.lease')}-{number}.answers" for number in range(partitions)]


def _read_lease(order: Order) -> Lease:
    if order.version != _native.version:
        raise RuntimeError(
            f"a worker has bitsift {_native.version}, and the driver {order.version}; install the "
            "same on all"
        )
    lease: Lease | None = read_json(order.lease)
    if lease is None:
        raise FileNotFoundError(
            f"a worker cannot find {order.lease}; every worker must reach the work folder, the "
            "inputs and the outputs by the paths that the driver has"
        )
    return lease


def _whole_task(order: Order) -> dict[str, object]:
    lease = _read_lease(order)
    secrets = (hashlib.shake_256(bytes.fromhex(secret)) for secret in lease["secrets"])
    return order.call.task | {
        "lease": os.fsencode(order.lease),
        "draft_suffix": draft_suffix(os.path.dirname(order.lease)).encode(),
        "secrets": b"".join(secret.digest(_native.SECRET_BYTES) for secret in secrets),
        "key_files": tuple(map(os.fsencode, lease["key_files"])),
        "answer_files": tuple(map(os.fsencode, answer_files(order.lease, order.partitions))),
        "labels": tuple(json.dumps(label).encode() for label in lease["labels"]),
    }


def perform(order: Order) -> Receipt:
    receipt = Receipt(records=0, keys=0, runs=0, warnings=[], outputs=[])

    def watch(progress: Progress) -> None:
        receipt["records"] = progress.records

    call = order.call._replace(task=_whole_task(order))
    result, findings = Job(call, receipt["warnings"].append).run(watch)
    receipt["keys"], receipt["runs"] = findings.keys, findings.runs
    receipt["outputs"] = [
        (file.records, file.kept, os.path.getsize(file.output))
        for file in result.files
        if file.output
    ]
    if order.receipt:
        write_json(order.receipt, receipt)
    return receipt
