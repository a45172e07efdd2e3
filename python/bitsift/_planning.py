"""Turns a call with an executor into a plan, and holds that against the plan of the last call."""

import hashlib
import itertools
import os
import stat
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ._earlier import Earlier, require_agreement
from ._running import Call, Findings, Job, Settings
from ._tasks import Step
from ._work_folder import FORMAT, Plan, Purpose, digest_of

# The outputs are the same whatever these are. The seen lists count among the files.
_WITHOUT_EFFECT = ("force", "threads", "memory", "seen")
_WITHOUT_EFFECT_ON_HASHES = ("force", "threads", "seen", "output-dir", "invert")


class File(NamedTuple):
    given: str
    name: str | None  # of its output; a seen list has none
    history: bytes
    status: os.stat_result

    @property
    def path(self) -> str:
        """A worker may be in another folder. The path must still end with the name."""
        return os.path.join(os.getcwd(), self.given)

    @property
    def identity(self) -> list[object]:
        status = self.status
        return [os.path.normpath(self.path), self.name, status.st_size, status.st_mtime_ns]


class Group(NamedTuple):
    """The lists of one task."""

    files: list[File]
    digest: str

    @property
    def size(self) -> int:
        return sum(file.status.st_size for file in self.files)

    @property
    def is_seen(self) -> bool:
        return self.files[0].name is None


def survey(
    call: Call, report: str | None, earlier: list[Earlier], warn: Callable[[str], None]
) -> Findings:
    """The lists must suit what each earlier job made its keys from."""
    task: dict[str, object] = {"step": Step.PLAN}
    if report is not None:
        task["report"] = os.fsencode(report)
    for history in dict.fromkeys(job.plan["history"] for job in earlier) or [""]:
        _, findings = Job(call._replace(task=task | {"history": bytes.fromhex(history)}), warn).run()
    return findings


def files_in(findings: Findings) -> list[File]:
    return [
        File(os.fsdecode(path), os.fsdecode(name) if name else None, history, os.stat(path))
        for path, name, history in findings.lists
    ]


def mode_for(files: list[File]) -> int:
    """The work folder has no more readers than any input."""
    mode = 0o777
    for may_read, all_rights in (stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO):
        if not all(file.status.st_mode & may_read for file in files):
            mode &= ~all_rights
    return mode


def digest_of_file(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _options_in(settings: Settings, left_out: Iterable[str]) -> dict[str, list[str | None]]:
    options: dict[str, list[str | None]] = {}
    for name, value in settings:
        options.setdefault(name, []).append(value)
    return {name: values for name, values in options.items() if name not in left_out}


def groups_of(files: list[File], most: int, settings: Settings, plan: Plan) -> list[Group]:
    """They are cut by count, so that a mended input leaves the others' work as it is."""
    options = _options_in(settings, _WITHOUT_EFFECT_ON_HASHES)
    groups = []
    for _, each in itertools.groupby(files, lambda file: file.name is None):
        alike = list(each)
        count = min(most, len(alike))
        for number in range(count):
            own = alike[len(alike) * number // count : len(alike) * (number + 1) // count]
            # A file can be written and get its old time back, but not its old ctime.
            stamps = [(file.identity, file.status.st_ctime_ns) for file in own]
            digest = digest_of(options, plan["secrets"], own[0].history.hex(), stamps)
            groups.append(Group(own, digest))
    return groups


def make_plan(
    settings: Settings, files: list[File], findings: Findings, earlier: list[Earlier], last: Plan | None
) -> Plan:
    """It still lacks its key files."""
    purpose = Purpose(
        options=_options_in(settings, _WITHOUT_EFFECT),
        files=[file.identity for file in files],
        earlier=[job.plan["id"] for job in earlier],
    )
    for job in earlier:
        require_agreement(job, findings.recipe, purpose)
    # Jobs that were run apart have different secrets, and a key needs a hash to match each.
    secrets = list(dict.fromkeys(job.plan["secrets"][0] for job in earlier))
    secrets = secrets or (last["secrets"][:1] if last else [os.urandom(32).hex()])
    return Plan(
        format=FORMAT,
        id=digest_of(findings.recipe, findings.history.hex(), secrets, purpose["files"]),
        purpose=purpose,
        has_outputs=bool(last and last["has_outputs"] and last["purpose"] == purpose),
        is_finished=False,
        earlier_folders=[job.folder.path for job in earlier],
        recipe=findings.recipe,
        history=findings.history.hex(),
        secrets=secrets,
        key_files=[],
        hashes=0,
        labels=[file.given for file in files],
    )


def describe_change(old: Purpose, new: Purpose) -> str | None:
    for name in sorted(old["options"].keys() | new["options"].keys()):
        if old["options"].get(name) != new["options"].get(name):
            return f"{name.replace('-', '_')} is not as it was"
    if old["earlier"] != new["earlier"]:
        return "earlier is not as it was"
    old_files, new_files = ({file[0]: file for file in each["files"]} for each in (old, new))
    for path, file in (old_files | new_files).items():
        if path not in new_files:
            return f"{path} is no longer an input"
        if file != old_files.get(path):
            return f"{path} has changed" if path in old_files else f"{path} is a new input"
    return None if old == new else "the inputs are in another order"
