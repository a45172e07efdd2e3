"""The folder through which a job's tasks exchange hashes. docs/reference/format.md describes it.

Apart from the plan and the lock, a file's name starts with a digest of all that its bytes depend
on. So a file that exists is right, whichever call wrote it.
"""

import contextlib
import errno
import fcntl
import hashlib
import json
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypedDict

from ._errors import DamagedError

FORMAT = 4
_PLAN = "plan.json"
_LOCK = "lock"
_DIGEST = re.compile(r"\.?([0-9a-f]{32})[.-]")


class Purpose(TypedDict):
    """All that decides a job's outputs."""

    options: dict[str, list[str | None]]
    files: list[list[Any]]  # each has its path, its output's name or None, its size and its time
    earlier: list[str]  # the ids of those jobs


class Plan(TypedDict):
    format: int
    id: str  # stands for its hashes
    purpose: Purpose
    has_outputs: bool
    is_finished: bool
    earlier_folders: list[str]
    recipe: str  # empty for check
    history: str
    secrets: list[str]
    key_files: list[str]
    hashes: int  # in those
    labels: list[str]  # the paths of its lists, as they were given


def outputs_of(purpose: Purpose) -> set[str]:
    folder = str(purpose["options"]["output-dir"][0])
    return {os.path.join(folder, name) for _, name, *_ in purpose["files"] if name}


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _draft_mark(folder: str) -> str:
    return f".bitsift-{digest_of(folder)[:6]}"


def draft_suffix(folder: str) -> str:
    """A task may run twice at once, so each run has drafts of its own."""
    return _draft_mark(folder) + os.urandom(6).hex()


def read_json(path: str) -> Any:
    """None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        raise DamagedError(
            f"{path}: is damaged; remove it, and make the call that wrote it again"
        ) from None


def write_json(path: str, value: object) -> None:
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}{draft_suffix(folder)}")
    with open(draft, "x", encoding="ascii") as file:
        file.write(json.dumps(value))
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, path)


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def _is_taken(descriptor: int) -> bool:
    """Locks it if not. Unlike that of flock, this lock does not pass to a pool's processes."""
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno in (errno.EAGAIN, errno.EACCES)  # some file systems have no locks
    return False


class WorkFolder:
    def __init__(self, path: str) -> None:
        self.path = os.path.realpath(path)

    def __truediv__(self, name: str) -> str:
        return os.path.join(self.path, name)

    def read_plan(self) -> Plan | None:
        plan: Plan | None = read_json(self / _PLAN)
        if plan is None:
            return None
        if (
            isinstance(plan, dict)
            and isinstance(plan.get("format"), int)
            and plan["format"] > FORMAT
        ):
            raise DamagedError(f"{self.path}: is from a later version of bitsift")
        if not isinstance(plan, dict) or plan.keys() != Plan.__annotations__.keys():
            raise DamagedError(f"{self / _PLAN}: is no plan of bitsift's; name another folder")
        return plan

    def write_plan(self, plan: Plan) -> None:
        write_json(self / _PLAN, plan)

    @contextlib.contextmanager
    def held(self, last: Plan | None, modes: Collection[int]) -> Iterator[None]:
        """Keeps other drivers out. If it is new, it gets no more readers than any of these has."""
        mode = 0o777
        for may_read, all_rights in (stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO):
            if not all(each & may_read for each in modes):
                mode &= ~all_rights
        os.makedirs(self.path, mode, exist_ok=True)
        names = os.listdir(self.path)
        if names and _LOCK not in names and _PLAN not in names:
            raise ValueError(f"{self.path}: has other files; work_dir needs a folder of its own")
        with open(self / _LOCK, "ab") as lock:
            if _is_taken(lock.fileno()) or self.read_plan() != last:
                raise OSError(errno.EBUSY, "another call is using it", self.path)
            yield

    def keep_only(self, digests: Collection[str]) -> None:
        for name in os.listdir(self.path):
            match = _DIGEST.match(name)
            if match and match[1] not in digests:
                _remove(self / name)

    def remove_passing_files(self) -> None:
        """Those that a finished job has no use for."""
        for name in os.listdir(self.path):
            if _DIGEST.match(name) and name.endswith((".lease", ".answers", ".bsf")):
                _remove(self / name)

    def remove_drafts(self, folders: Iterable[str]) -> None:
        """Those that its killed workers have left, there and in itself."""
        mark = _draft_mark(self.path)
        for folder in {self.path, *folders}:
            for name in os.listdir(folder):
                if name.startswith(".") and mark in name:
                    _remove(os.path.join(folder, name))

    def remove(self) -> None:
        self.keep_only(())
        _remove(self / _PLAN)
        _remove(self / _LOCK)
        with contextlib.suppress(OSError):  # a task that runs twice may still have a file in it
            os.rmdir(self.path)
