"""Turns a call with an executor into a plan, and holds that against the plan of the last call."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ._earlier import Earlier, find_earlier, require_agreement
from ._running import Call, Findings, Job, Settings
from ._spread import Spread, check_folders
from ._tasks import Step
from ._work_folder import FORMAT, Plan, Purpose, digest_of, outputs_of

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
    def names(self) -> list[str]:
        return [file.name for file in self.files if file.name]

    @property
    def key_file(self) -> str:
        return f"{self.digest}.keys"

    @property
    def is_seen(self) -> bool:
        return self.files[0].name is None


class Layout(NamedTuple):
    """A plan, with what only the present call needs to know."""

    plan: Plan
    digest: str
    groups: list[Group]
    earlier: list[Earlier]
    settings: Settings  # of its tasks
    most_keys: int  # of a partition
    set_digest: str  # empty for dedup


def _survey(
    call: Call, spread: Spread, earlier: list[Earlier], warn: Callable[[str], None]
) -> Findings:
    """The lists must suit what each earlier job made its keys from."""
    folders = {"report": spread.report, "work_folder": spread.work_dir}
    task: dict[str, object] = {name: os.fsencode(path) for name, path in folders.items() if path}
    for history in dict.fromkeys(job.plan["history"] for job in earlier) or [""]:
        with_history = task | {"step": Step.PLAN, "history": bytes.fromhex(history)}
        _, findings = Job(call._replace(task=with_history), warn).run()
    return findings


def _digest_of_file(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _options_in(settings: Settings, left_out: Iterable[str]) -> dict[str, list[str | None]]:
    options: dict[str, list[str | None]] = {}
    for name, value in settings:
        options.setdefault(name, []).append(value)
    return {name: values for name, values in options.items() if name not in left_out}


def _groups_of(files: list[File], most: int, settings: Settings, secrets: list[str]) -> list[Group]:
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
            groups.append(Group(own, digest_of(options, secrets, own[0].history.hex(), stamps)))
    return groups


def _secrets_for(earlier: list[Earlier], last: Plan | None) -> list[str]:
    """Jobs that were run apart have different secrets, and a key needs a hash to match each."""
    if earlier:
        return list(dict.fromkeys(job.plan["secrets"][0] for job in earlier))
    return last["secrets"][:1] if last else [os.urandom(32).hex()]


def _describe_change(old: Purpose, new: Purpose) -> str:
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
    return "the inputs are in another order"


def _refuse_stale_outputs(old: Purpose, new: Purpose) -> None:
    """With the new outputs they would repeat records, but they may be all that is left of those."""
    if old["options"]["output-dir"] != new["options"]["output-dir"]:
        return
    for path in sorted(outputs_of(old) - outputs_of(new)):
        if os.path.exists(path):
            raise ValueError(
                f"{path}: is from an input that the job no longer has, and would stay among the "
                "new outputs; remove it, or give another output_dir or work_dir"
            )


def lay_out(spread: Spread, last: Plan | None, warn: Callable[[str], None]) -> Layout:
    call = spread.call
    earlier = find_earlier(spread.earlier, warn if spread.skips_missing else None)
    check_folders(spread, (job.folder.path for job in earlier))
    owned = last["purpose"] if last and last["has_outputs"] else None
    if owned and not spread.is_forced:  # the outputs that exist are its own
        call = call._replace(settings=[*call.settings, ("force", None)])
    findings = _survey(call, spread, earlier, warn)
    files = [
        File(os.fsdecode(path), os.fsdecode(name) if name else None, history, os.stat(path))
        for path, name, history in findings.lists
    ]
    settings = [
        (name, os.path.realpath(spread.output_dir) if name == "output-dir" else value)
        for name, value in spread.call.settings
        if name != "seen"
    ]
    set_digest = "" if spread.is_dedup else _digest_of_file(call.operands[0])
    report = os.path.realpath(spread.report) if spread.report else None
    purpose = Purpose(
        options=_options_in([*settings, ("report", report), ("set", set_digest)], _WITHOUT_EFFECT),
        files=[file.identity for file in files],
        earlier=[job.plan["id"] for job in earlier],
    )
    for job in earlier:
        require_agreement(job, findings.recipe, purpose, owned)
    if owned and owned != purpose and not spread.is_forced:
        raise ValueError(
            f"{spread.work_folder().path}: its job has begun to write outputs, and "
            f"{_describe_change(owned, purpose)}; give another output_dir and work_dir, or "
            "force=True to replace what they have"
        )
    if owned:
        _refuse_stale_outputs(owned, purpose)
    secrets = _secrets_for(earlier, last)
    groups = _groups_of(files, spread.most_tasks, settings, secrets)
    plan = Plan(
        format=FORMAT,
        id=digest_of(findings.recipe, findings.history.hex(), secrets, purpose["files"]),
        purpose=purpose,
        has_outputs=owned == purpose,
        is_finished=False,
        earlier_folders=[job.folder.path for job in earlier],
        recipe=findings.recipe,
        history=findings.history.hex(),
        secrets=secrets,
        key_files=[group.key_file for group in groups if spread.is_dedup],
        hashes=0,
        labels=[file.given for file in files],
    )
    key_files = [job.plan["key_files"] for job in earlier], [group.key_file for group in groups]
    digest = digest_of(purpose, key_files, spread.most_tasks)
    return Layout(plan, digest, groups, earlier, settings, findings.most_keys, set_digest)
