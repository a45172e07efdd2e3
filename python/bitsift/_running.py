"""Runs one job of the engine on a thread of its own.

The calling thread only waits. So it can take Ctrl-C at once, and warnings and progress come on the
thread that asked for them.
"""

import enum
import errno
import io
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

from . import _native
from ._errors import DamagedError, FullError

_SECONDS_BETWEEN_LOOKS = 0.1


class FileResult(NamedTuple):
    """The counts of one input. It has an `output` only with `output_dir`."""

    input: str
    output: str | None
    records: int
    kept: int
    dropped: int


class Result(NamedTuple):
    """A record is kept if it was written, or would have been with an output. A header is none."""

    records: int
    kept: int
    dropped: int
    seconds: float
    files: list[FileResult]


def result_of(files: list[FileResult], seconds: float) -> Result:
    records, kept = sum(file.records for file in files), sum(file.kept for file in files)
    return Result(records, kept, records - kept, seconds, files)


class Progress(NamedTuple):
    """The bytes are counted as they are stored. A pipe has no total."""

    records: int
    bytes: int
    total_bytes: int | None


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Watcher: TypeAlias = Callable[[Progress], object]
# An option's long name, and its value if it takes one.
Settings: TypeAlias = list[tuple[str, str | None]]


class Call(NamedTuple):
    """As struct description in engine/engine.h. The task is empty for a whole job."""

    command: str
    settings: Settings
    operands: list[str]
    task: dict[str, object]


class Findings(NamedTuple):
    """As in engine/steps/task.h."""

    lists: list[tuple[bytes, bytes | None, bytes]]
    history: bytes
    recipe: str
    most_keys: int
    keys: int
    runs: int


class _Status(enum.IntEnum):
    FAILED = 2
    MET_FULL_SET = 3
    WAS_CANCELLED = 4
    LOST_ITS_READER = 5


def _descriptor_of(stream: Writable | None) -> int:
    """With a descriptor, the engine can get the lines onto the disk before it saves their keys.

    A stream that compresses has one too, but that must not be written to.
    """
    raw = stream.raw if isinstance(stream, io.BufferedWriter | io.BufferedRandom) else stream
    if not isinstance(stream, io.IOBase) or not isinstance(raw, io.FileIO):
        return -1
    stream.flush()
    return raw.fileno()


def print_progress(progress: Progress) -> None:
    share = f"{progress.bytes / progress.total_bytes:4.0%}, " if progress.total_bytes else ""
    print(f"\r{share}{progress.records:,} records", end="", file=sys.stderr, flush=True)


class Job:
    def __init__(
        self, call: Call, warn: Callable[[str], None], stream: Writable | None = None
    ) -> None:
        self._call = call
        self._warn = warn
        self._stream = stream
        self._parquet: object = None
        self._parquet_lock = threading.Lock()
        self._warnings: deque[str] = deque()
        self._errors: list[tuple[str, int]] = []
        self._exception: BaseException | None = None
        self._outcome: tuple[Any, ...] = ()
        self._has_ended = threading.Event()

    def _hear(self, text: bytes, is_warning: int, system_error: int) -> None:
        message = text.decode(errors="backslashreplace")
        if is_warning:
            self._warnings.append(message)
        else:
            self._errors.append((message, system_error))

    def _write(self, records: bytes) -> bool:
        assert self._stream is not None
        try:
            if not records and hasattr(self._stream, "flush"):
                self._stream.flush()
            while records:
                count = self._stream.write(records)
                is_raw = isinstance(self._stream, io.RawIOBase)  # only these take a part
                records = records[count if isinstance(count, int) else 0 :] if is_raw else b""
        except BaseException as error:
            self._exception = error
        return self._exception is None

    def _parquet_library(self) -> object:
        try:
            from ._parquet import Library
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                "Parquet needs the extra bitsift[parquet]: pip install pyarrow", name=error.name
            ) from error
        threads = dict(self._call.settings).get("threads", "1" if self._call.task else None)
        # Only the task that deals an input's keys is told this. Its output comes two steps later.
        is_dealing_inputs = self._call.task.get("are_seen_lists") is False
        with self._parquet_lock:
            self._parquet = self._parquet or Library(threads != "1", is_dealing_inputs)
        return self._parquet

    def _call_parquet(self, owner: object, method: str, arguments: tuple[object, ...]) -> object:
        """Of a reader or a writer, or of the library for None. It gives False for an exception."""
        try:
            return getattr(owner or self._parquet_library(), method)(*arguments)
        except BaseException as error:
            self._exception = self._exception or error
            return False

    def _work(self, job: object) -> None:
        command, settings, operands, task = self._call
        try:
            words = (
                None if word is None else os.fsencode(word) for pair in settings for word in pair
            )
            paths = tuple(map(os.fsencode, operands))
            self._outcome = _native.run_job(job, command, tuple(words), paths, task)
        except BaseException as error:
            self._exception = error
        finally:
            self._has_ended.set()

    def _follow(self, job: object, show: Watcher | None) -> None:
        has_ended = False
        while not has_ended:
            has_ended = self._has_ended.wait(_SECONDS_BETWEEN_LOOKS)
            while self._warnings:
                self._warn(self._warnings.popleft())
            if show:
                records, bytes_read, total_bytes = _native.watch_job(job)
                show(Progress(records, bytes_read, total_bytes or None))

    def _failure(self, status: int) -> BaseException:
        if status == _Status.LOST_ITS_READER:
            return BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))
        text = "; ".join(message for message, _ in self._errors) or "the job has failed"
        system_error = self._errors[0][1] if self._errors else 0
        if status == _Status.MET_FULL_SET:
            return FullError(text)
        if system_error == errno.ENOMEM:
            return MemoryError(text)
        if system_error == errno.EBADMSG:
            return DamagedError(text)
        return OSError(system_error, text) if system_error else ValueError(text)

    def run(self, show: Watcher | None = None) -> tuple[Result, Findings]:
        descriptor = _descriptor_of(self._stream)
        needs_calls = self._stream is not None and descriptor < 0
        write = self._write if needs_calls else None
        job = _native.open_job(self._hear, write, descriptor, self._call_parquet)
        # A second Ctrl-C leaves the thread behind, which must not keep the process alive.
        thread = threading.Thread(target=self._work, args=(job,), daemon=True)
        try:
            thread.start()
            self._follow(job, show)
        finally:
            _native.cancel_job(job)
            if thread.is_alive():
                thread.join()
        if self._exception:
            raise self._exception
        status, seconds, lists, findings = self._outcome
        if status >= _Status.FAILED:
            raise self._failure(status)
        files = [
            FileResult(
                os.fsdecode(path),
                os.fsdecode(output) if output else None,
                records,
                kept,
                records - kept,
            )
            for path, output, records, kept in lists
        ]
        return result_of(files, seconds), Findings(*findings)
