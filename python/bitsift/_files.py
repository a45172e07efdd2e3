"""The tool's dedup and check, as functions. The engine reads and checks their options."""

import contextlib
import io
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

from ._errors import BitsiftWarning
from ._options import Age, KeyKind, Layout, age
from ._running import Call, Job, Result, Watcher, Writable, print_progress
from ._sets import BaseSet, Path

if TYPE_CHECKING:
    from ._executors import Executor

Paths: TypeAlias = Path | Iterable[Path]
Fields: TypeAlias = str | int | Iterable[str | int]
Number: TypeAlias = float | str  # text is read as the tool reads it, as in "10M", "1%" or "2GB"


class _CommonOptions(TypedDict, total=False):
    dropped: Path | None
    force: bool
    invert: bool

    format: Literal["lines", "csv", "tsv", "jsonl"] | None
    delimiter: str | None
    header: bool | None
    no_header: bool
    split: str | None
    skip_invalid: bool
    null: bool
    raw: bool
    threads: int | None

    capacity: Number | None
    error_rate: Number | None
    memory: Number | None
    no_grow: bool
    bitmap: bool
    window: Age | None
    window_keys: Number | None
    refresh: bool
    layout: Layout | None
    bits: Number | None
    hashes: int | None
    keys: KeyKind | None
    ignore_case: bool
    url_rule: str | Iterable[str] | None
    near: bool
    similarity: Number | None
    paragraphs: bool
    ngram: int | None
    overlap: Number | None
    seed: int | Literal["random"] | None

    work_dir: Path | None
    tasks: int | None


class DedupOptions(_CommonOptions, total=False):
    state: Path | None
    seen: Paths | None
    exact: bool
    temp_dir: Path | None
    limit: Number | None
    sort: bool
    checkpoint: float | None
    give_up: bool
    overfill: bool

    earlier: Paths | None
    skip_missing: bool
    report: Path | None


class CheckOptions(_CommonOptions, total=False):
    explain: bool
    answers: bool


# Those that messages give by their letters.
_LETTERS = {
    "-d": "delimiter",
    "-f": "field",
    "-m": "memory",
    "-n": "capacity",
    "-o": "output",
    "-p": "error_rate",
    "-v": "invert",
    "-z": "null",
}
_PATH_KEYWORDS = [
    "inputs",
    "output",
    "output_dir",
    "dropped",
    "state",
    "seen",
    "temp_dir",
    "work_dir",
    "earlier",
    "report",
]
_EXECUTOR_KEYWORDS = ["work_dir", "tasks", "earlier", "skip_missing", "report"]


def _each(values: object) -> Iterable[object]:
    is_one = isinstance(values, str | bytes | io.IOBase) or not isinstance(values, Iterable)
    return values if isinstance(values, Iterable) and not is_one else [values]


def _text_of(name: str, value: object) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if name in _PATH_KEYWORDS:
        raise TypeError(f"{name} takes a path, and not {type(value).__name__}")
    if name == "window":
        return f"{age(name, value)}s"  # type: ignore[arg-type]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _settings_of(options: Mapping[str, object]) -> Iterator[tuple[str, str | None]]:
    for name, values in options.items():
        if name == "header" and values is False:
            name, values = "no_header", True
        if values is None or values is False:
            continue
        texts = [None if values is True else _text_of(name, value) for value in _each(values)]
        if not texts and name == "field":
            raise ValueError("field is empty; leave it out to compare whole records")
        for text in texts:
            yield name.replace("_", "-"), text


def _note_keywords(error: Exception, names: Iterable[str]) -> None:
    keywords = _LETTERS | {"--" + name.replace("_", "-"): name for name in names}
    named = dict.fromkeys(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", str(error)))
    notes = [f"{option} is {keywords[option]}=" for option in named if option in keywords]
    if notes:
        error.add_note(f"In Python, {', '.join(notes)}")


def _warn(text: str) -> None:
    """The warning points to the line that called this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, BitsiftWarning, stacklevel=level)


def _take_stream(options: dict[str, Any]) -> Writable | None:
    """Leaves `output` among the options only if it is a path."""
    output = options["output"]
    if isinstance(output, io.TextIOBase):
        raise TypeError('output must take bytes: open it with "wb", or give its buffer')
    stream: Writable | None = None
    if output == "-" or options.get("dropped") == "-":
        sys.stdout.flush()
        stream = io.FileIO(1, "w", closefd=False)
    if output is None or isinstance(output, str | bytes | os.PathLike):
        return stream
    if options["output_dir"] is not None or stream:
        raise ValueError('an open output cannot be used with output_dir, or with dropped="-"')
    stream = options.pop("output")
    return stream


def _run_with_executor(
    executor: "Executor", call: Call, options: dict[str, Any], show: Watcher | None
) -> Result:
    # Most programs need none of what these import.
    from ._driver import drive
    from ._spread import Spread

    work_dir, report = (
        _text_of(name, options[name]) if name in options else None
        for name in ("work_dir", "report")
    )
    earlier = [_text_of("earlier", path) for path in _each(options.get("earlier", []))]
    skips_missing = bool(options.get("skip_missing"))
    spread = Spread(call, executor, work_dir, options.get("tasks"), earlier, skips_missing, report)
    return drive(spread, _warn, show)


def _run(
    command: str,
    operands: list[str],
    known: Iterable[str],
    options: dict[str, Any],
    executor: "Executor | None",
    progress: Watcher | bool,
) -> Result:
    names = {*known, "output", "output_dir", "field"}
    for name in options.keys() - names:
        raise TypeError(f"{command}() got an unexpected keyword argument {name!r}")
    stream = _take_stream(options)
    given = ((name, options.pop(name, None)) for name in _EXECUTOR_KEYWORDS)
    for_executor = {
        name: value for name, value in given if value is not None and value is not False
    }
    for name in for_executor if executor is None else ():
        raise ValueError(
            f"{name} needs an executor; on one machine, give "
            "executor=concurrent.futures.ThreadPoolExecutor(os.cpu_count())"
        )
    show = print_progress if progress is True else progress or None
    try:
        call = Call(command, list(_settings_of(options)), operands, {})
        if executor is None:
            return Job(call, _warn, stream).run(show)[0]
        return _run_with_executor(executor, call, for_executor, show)
    except Exception as error:
        _note_keywords(error, names)
        if isinstance(error, FileNotFoundError) and "*" in str(error):
            error.add_note("A * is not expanded; give a folder, or sorted(glob.glob(pattern))")
        if "earlier" in for_executor and "the set's keys" in str(error):
            error.add_note("Here the set, or the state, is the work that earlier= names")
        raise
    finally:
        if progress is True:
            print(file=sys.stderr)


def _paths_of(inputs: Paths) -> list[str]:
    if hasattr(inputs, "columns"):  # which iterating would give in place of paths
        raise TypeError("inputs takes paths; for a data frame, use BloomFilter.new_mask")
    paths = [_text_of("inputs", path) for path in _each(inputs)]
    if not paths:
        raise ValueError("inputs is empty, so there is nothing to read")
    return paths


def dedup(
    inputs: Paths,
    *,
    output: Path | Writable | None = None,
    output_dir: Path | None = None,
    field: Fields | None = None,
    executor: "Executor | None" = None,
    progress: Watcher | bool = False,
    **options: Unpack[DedupOptions],
) -> Result:
    """Keeps each record of some files or folders the first time that its key appears.

    It is `bitsift dedup`, with the tool's long options as keywords. The records go to `output`,
    which is a path or an open binary file, or to one file for each input in `output_dir`. With
    neither they are only counted. `progress` is True for a line on standard error, or a function.

    With an `executor`, its workers do the job and exchange hashes through `work_dir`. `earlier`
    names the work folders of jobs whose records count as seen, and `report` is a folder that gets
    each repeat's match.
    """
    given = {**options, "output": output, "output_dir": output_dir, "field": field}
    operands = _paths_of(inputs)
    return _run("dedup", operands, DedupOptions.__annotations__, given, executor, progress)


@contextlib.contextmanager
def _saved(keys: Path | BaseSet) -> Iterator[str]:
    if not isinstance(keys, BaseSet):
        if not isinstance(keys, str | bytes | os.PathLike):
            raise TypeError(
                f"set takes a path, a BloomFilter or a Bitmap, and not {type(keys).__name__}"
            )
        yield os.fsdecode(keys)
        return
    import tempfile  # it takes longer to import than the rest of the package

    with tempfile.TemporaryDirectory(prefix="bitsift-") as folder:
        path = os.path.join(folder, "set.bsf")
        keys.save(path)
        yield path


def check(
    set: Path | BaseSet,
    inputs: Paths,
    *,
    output: Path | Writable | None = None,
    output_dir: Path | None = None,
    field: Fields | None = None,
    executor: "Executor | None" = None,
    progress: Watcher | bool = False,
    **options: Unpack[CheckOptions],
) -> Result:
    """Keeps each record whose key is in the set or, with `invert`, each whose key is not.

    It is `bitsift check`, and takes its outputs and its executor as `dedup` does. `set` is a path
    or an address. A BloomFilter or a Bitmap is saved to a temporary file first.
    """
    given = {**options, "output": output, "output_dir": output_dir, "field": field}
    with _saved(set) as path:
        operands = [path, *_paths_of(inputs)]
        return _run("check", operands, CheckOptions.__annotations__, given, executor, progress)
