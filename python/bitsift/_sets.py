"""What a filter and a bitmap have in common."""

import atexit
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from types import TracebackType
from typing import ClassVar, Literal, Self, TypeAlias
from weakref import WeakValueDictionary

from . import _native
from ._batches import Keys, Mask, as_column, as_mask, for_reading_twice
from ._errors import DamagedError, ForkedError
from ._options import Flag, Options, choice

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Mode: TypeAlias = Literal["r", "w", "c"]


@dataclass(frozen=True)
class Info:
    structure: str
    keys: str
    count: int
    capacity: int
    error_rate: float
    bytes: int
    seed: int
    allowed: int
    stages: int
    overfilled: bool
    count_estimated: bool = False
    old_stages: int = 0
    repeats: int = 0
    ignore_case: bool = False
    sort_query: bool = False
    drop_tracking: bool = False
    keep_routes: bool = False
    window: int = 0
    window_keys: int = 0
    refresh: bool = False
    imported_stages: int = 0
    imported_error_rate: float = 0
    drop_routes: bool = False
    any_line: bool = False
    unchosen_rate: float = 0
    near: bool = False
    similarity: float = 0
    paragraphs: bool = False
    ngram: int = 0
    overlap: float = 0


_INFO_NAMES = [field.name for field in fields(Info)]

# The writers that no with block has taken charge of, by their ids.
_loose_writers: "WeakValueDictionary[int, BaseSet]" = WeakValueDictionary()


@atexit.register
def _commit_loose_writers() -> None:
    """The interpreter may never drop them. They stay open, for the exit handlers that follow."""
    for reference in _loose_writers.valuerefs():
        if (writer := reference()) is not None:
            writer._commit_or_report()


def _is_success(error: BaseException | None) -> bool:
    """GeneratorExit is none: a generator gets it too when its consumer fails on the last key."""
    if isinstance(error, SystemExit):
        return error.code is None or (isinstance(error.code, int) and error.code == 0)
    return error is None


class BaseSet(_native.Set):
    _structures: ClassVar[Sequence[str]]
    _shared_path: str | None = None

    def __init_subclass__(cls, **options: object) -> None:
        """own_add says why. A user's subclass keeps what it inherits, which a mixin may wrap."""
        super().__init_subclass__(**options)
        if cls.__base__ is BaseSet and "add" not in vars(cls):
            cls.add = _native.own_add(cls)  # type: ignore[method-assign]

    @classmethod
    def _opened(cls, path: Path, mode: Mode, wait: bool, shared: bool, options: Options) -> Self:
        modes = {"r": 0, "w": Flag.WRITE, "c": Flag.CREATE}
        flags = modes[choice("mode", mode, list(modes))]
        flags |= (0 if wait else Flag.NO_WAIT) | (Flag.SHARED if shared else 0)
        self = cls.__new__(cls)
        self._open(os.fsencode(path), os.fspath(path), {**options, "flags": flags})
        if mode != "r":
            _loose_writers[id(self)] = self
        if shared:
            name = os.fsdecode(path)
            self._shared_path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
        return self._checked()

    @classmethod
    def _loaded(cls, data_format: str, data: bytes, options: Options) -> Self:
        self = cls.__new__(cls)
        if self._load(data_format, bytes(data), options) and data_format == "guava":
            raise DamagedError("more data follows the filter")
        return self._checked()

    def _checked(self) -> Self:
        structure = self.info.structure
        if structure not in self._structures:
            self._close(False)
            raise ValueError(f"the set's structure is {structure}, so not a {type(self).__name__}")
        return self

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """From to_bytes, or the contents of a saved set."""
        return cls._loaded("bsf", data, {})

    def close(self) -> None:
        """Commits a writer's changes, and frees the set. To discard them, call rollback first."""
        self._close(True)

    def to_bytes(self) -> bytes:
        return self._dump("bsf")

    def save(self, path: Path, *, replace: bool = False) -> None:
        """Writes a new file, which appears whole or not at all. It replaces nothing but a set."""
        self._save(os.fsencode(path), path, replace)

    @property
    def info(self) -> Info:
        found = self._describe()
        return Info(*(found[name] for name in _INFO_NAMES))

    def update(self, *batches: Keys) -> None:
        """Adds the keys of each iterable, buffer or Arrow column."""
        for keys in batches:
            self._run_batch(as_column(keys), "add", None, None)

    def _rows(self, column: Keys, action: str, nulls: bool | None) -> bytearray:
        if not isinstance(nulls, bool | None):
            raise TypeError(f"nulls must be True or False, not {nulls!r}")
        answers = bytearray()
        self._run_batch(column, action, answers, nulls)
        return answers

    def _mask(self, keys: Keys, action: str, nulls: bool | None = None) -> Mask:
        return as_mask(self._rows(as_column(keys), action, nulls))

    def add_many(self, keys: Keys) -> Mask:
        """Adds the keys, and gives a boolean for each: whether it was new."""
        return self._mask(keys, "add")

    def add_many_if_new(self, keys: Keys) -> Mask:
        """As add_many, but a fingerprint table counts no further copy of a key."""
        return self._mask(keys, "add_if_new")

    def contains_many(self, keys: Keys) -> Mask:
        """A boolean for each key: whether it is in the set."""
        return self._mask(keys, "contains")

    def new_mask(self, keys: Keys, *, nulls: bool | None = None) -> Mask:
        """Adds the keys, and gives a boolean mask that is true where a key was new.

        A null is no key, and is never added. Its row gets `nulls` or, without that, a TypeError.
        If any row is refused, no key is added: a second try would take those for repeats.
        """
        keys = for_reading_twice(as_column(keys))
        rows = len(self._rows(keys, "vet", nulls))
        answers = self._rows(keys, "dedup", nulls)
        if len(answers) != rows:
            raise ValueError("the column can be read only once; collect it into an array first")
        return as_mask(answers)

    def contains_mask(self, keys: Keys, *, nulls: bool | None = None) -> Mask:
        """A boolean mask that is true where a key is in the set. Nulls are as in new_mask."""
        return self._mask(keys, "contains", nulls)

    def __len__(self) -> int:
        return self._count()

    def _summary(self, info: Info) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        try:
            return f"<{type(self).__name__} of {self._summary(self.info)}>"
        except ValueError:
            return f"<closed {type(self).__name__}>"
        except ForkedError:
            return f"<{type(self).__name__} lost to a fork>"

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[str | bytes]]:
        """A shared reader travels as its path, so that the next process shares the file too."""
        if self._shared_path is not None:
            return partial(type(self).open, shared=True), (self._shared_path,)  # type: ignore[attr-defined]
        return type(self).from_bytes, (self.to_bytes(),)

    def __enter__(self) -> Self:
        _loose_writers.pop(id(self), None)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        """Commits, unless the block failed: its work on the keys may not have been done."""
        if _is_success(error):
            self.close()
        else:
            self._close(False)
