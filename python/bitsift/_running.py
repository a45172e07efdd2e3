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
import warnings
from collections import deque
from collections.abc import Callable
from typing import NamedTuple, Protocol

from . import _native
from ._errors import BitsiftWarning, DamagedError, FullError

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


class Progress(NamedTuple):
    """The bytes are counted as they are stored. A pipe has no total."""

    records: int
    bytes: int
    total_bytes: int | None


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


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


def _print_progress(progress: Progress) -> None:
    share = f"{progress.bytes / progress.total_bytes:4.0%}, " if progress.total_bytes else ""
    print(f"\r{share}{progress.records:,} records", end="", file=sys.stderr, flush=True)


class Job:
    def __init__(self, stream: Writable | None, uses_threads: bool) -> None:
        self._stream = stream
        self._uses_threads = uses_threads
        self._parquet: object = None
        self._parquet_lock = threading.Lock()
        self._warnings: deque[str] = deque()
        self._errors: list[tuple[str, int]] = []
        self._exception: BaseException | None = None
        self._outcome: tuple[int, float, list[tuple[bytes, bytes | None, int, int]]] = (0, 0, [])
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
                "Parquet needs pyarrow: pip install 'bitsift[parquet]'", name=error.name
            ) from error
        with self._parquet_lock:
            self._parquet = self._parquet or Library(self._uses_threads)
        return self._parquet

    def _call_parquet(self, owner: object, method: str, arguments: tuple[object, ...]) -> object:
        """Of a reader or a writer, or of the library for None. It gives False for an exception."""
        try:
            return getattr(owner or self._parquet_library(), method)(*arguments)
        except BaseException as error:
            self._exception = self._exception or error
            return False

    def _work(
        self, job: object, command: str, settings: list[bytes | None], operands: list[bytes]
    ) -> None:
        try:
            self._outcome = _native.run_job(job, command, tuple(settings), tuple(operands))
        except BaseException as error:
            self._exception = error
        finally:
            self._has_ended.set()

    def _follow(self, job: object, show: Callable[[Progress], object] | None) -> None:
        has_ended = False
        while not has_ended:
            has_ended = self._has_ended.wait(_SECONDS_BETWEEN_LOOKS)
            while self._warnings:
                warnings.warn(self._warnings.popleft(), BitsiftWarning, stacklevel=5)
            if show:
                records, bytes_read, total_bytes = _native.watch_job(job)
                show(Progress(records, bytes_read, total_bytes or None))

    def _failure(self, status: int) -> BaseException:
        if self._exception:
            return self._exception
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

    def run(
        self,
        command: str,
        settings: list[bytes | None],
        operands: list[bytes],
        progress: Callable[[Progress], object] | bool,
    ) -> Result:
        """`settings` has each option's name, followed by its value."""
        descriptor = _descriptor_of(self._stream)
        needs_calls = self._stream is not None and descriptor < 0
        write = self._write if needs_calls else None
        job = _native.open_job(self._hear, write, descriptor, self._call_parquet)
        # A second Ctrl-C leaves the thread behind, which must not keep the process alive.
        thread = threading.Thread(
            target=self._work, args=(job, command, settings, operands), daemon=True
        )
        try:
            thread.start()
            self._follow(job, _print_progress if progress is True else progress or None)
        finally:
            _native.cancel_job(job)
            if thread.is_alive():
                thread.join()
            if progress is True:
                print(file=sys.stderr)
        status, seconds, lists = self._outcome
        if self._exception or status >= _Status.FAILED:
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
        records, kept = sum(file.records for file in files), sum(file.kept for file in files)
        return Result(records, kept, records - kept, seconds, files)
