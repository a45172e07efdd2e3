"""The bitmap."""

from collections.abc import Iterator
from typing import Self

from ._batches import Key, Keys, Mask
from ._errors import DamagedError
from ._options import Operation, Options, whole
from ._sets import BaseSet, Info, Mode, Path

_BITMAP: Options = {"structure": "bitmap"}


def _capped(max_bytes: int | None) -> Options:
    return {**_BITMAP, "max_bytes": whole("max_bytes", max_bytes)}


class Bitmap(BaseSet):
    """An exact set of integers from 0 to 2**63 - 1, whose size follows its contents."""

    _structures = ("bitmap",)

    def __init__(self, values: Keys = (), *, max_bytes: int | None = None) -> None:
        self._create(_capped(max_bytes))
        self.update(values)

    @classmethod
    def open(cls, path: Path, mode: Mode = "r", *, wait: bool = True) -> Self:
        """Mode "r" reads, "w" also writes, and "c" also creates the set if it is missing."""
        return cls._opened(path, mode, wait, False, _BITMAP)

    @classmethod
    def _from_bits(cls, data_format: str, data: bytes, max_bytes: int | None) -> Self:
        try:
            return cls._loaded(data_format, data, _capped(max_bytes))
        except DamagedError:
            raise DamagedError(
                "the data is not plain bits, but a Roaring bitmap, a Bloom filter, a saved set, a "
                "Java object or compressed data; read it with the method for that, or unpack it"
            ) from None

    @classmethod
    def from_bitset(cls, data: bytes, *, max_bytes: int | None = None) -> Self:
        """From the bytes of java.util.BitSet.toByteArray."""
        if isinstance(data, int):  # bytes() would take it for a length
            raise TypeError("the data must be bytes, not an int")
        return cls._from_bits("bitset", bytes(data), max_bytes)

    @classmethod
    def from_redis_bitmap(cls, data: bytes, *, max_bytes: int | None = None) -> Self:
        """From a string that SETBIT made, as GET returns it."""
        return cls._from_bits("redis-bitmap", bytes(memoryview(data)), max_bytes)

    @classmethod
    def _from_roaring(cls, data_format: str, data: bytes, max_bytes: int | None) -> Self:
        try:
            return cls._loaded(data_format, bytes(memoryview(data)), _capped(max_bytes))
        except DamagedError:
            bits, other = (32, "from_roaring64")
            if data_format == "roaring64":
                bits, other = (64, "from_roaring")
            raise DamagedError(
                f"the data is not exactly one {bits}-bit Roaring bitmap in the portable format; "
                f"it is cut short, has bytes left over, or is for {other}"
            ) from None

    @classmethod
    def from_roaring(cls, data: bytes, *, max_bytes: int | None = None) -> Self:
        """From Roaring's portable 32-bit format."""
        return cls._from_roaring("roaring", data, max_bytes)

    @classmethod
    def from_roaring64(cls, data: bytes, *, max_bytes: int | None = None) -> Self:
        """From Roaring's portable 64-bit format."""
        return cls._from_roaring("roaring64", data, max_bytes)

    def to_bitset(self) -> bytes:
        return self._dump("bitset")

    def to_redis_bitmap(self) -> bytes:
        return self._dump("redis-bitmap")

    def to_roaring(self) -> bytes:
        return self._dump("roaring")

    def to_roaring64(self) -> bytes:
        return self._dump("roaring64")

    def compact(self) -> None:
        """Gives back the memory that changes in random order took for speed."""
        self._compact()

    def discard(self, value: Key) -> None:
        if value in self:
            self._remove(value)

    def remove(self, value: Key) -> None:
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def remove_many(self, values: Keys) -> Mask:
        """Removes the values, and gives a boolean for each: whether it was there."""
        return self._mask(values, "remove")

    def add_range(self, start: int, stop: int) -> None:
        self._edit_range(True, whole("start", start, 0), whole("stop", stop, 0))

    def discard_range(self, start: int, stop: int) -> None:
        self._edit_range(False, whole("start", start, 0), whole("stop", stop, 0))

    def rank(self, value: int) -> int:
        """How many values are below this one."""
        return self._query(False, whole("value", value, 0))

    def select(self, rank: int) -> int:
        """The value that has `rank` values below it."""
        value = self._query(True, whole("rank", rank, 0))
        if value < 0:
            raise IndexError(rank)
        return value

    def isdisjoint(self, other: "Bitmap") -> bool:
        return self._combine(Operation.AND, other, False) == 0

    def __iter__(self) -> Iterator[int]:
        start = 0
        while values := memoryview(self._list(start)).cast("Q"):
            yield from values
            start = values[-1] + 1

    def __eq__(self, other: object) -> bool:
        if isinstance(other, set | frozenset):
            return set(self) == other
        if not isinstance(other, Bitmap):
            return NotImplemented
        return self._combine(Operation.XOR, other, False) == 0

    def __le__(self, other: "Bitmap") -> bool:
        return self._combine(Operation.ANDNOT, other, False) == 0

    def __lt__(self, other: "Bitmap") -> bool:
        return self <= other and self != other

    def _apply(self, operation: Operation, other: "Bitmap") -> Self:
        if not isinstance(other, Bitmap):
            raise TypeError(f"a Bitmap combines with a Bitmap, not with {type(other).__name__}")
        self._combine(operation, other, True)
        return self

    def __ior__(self, other: "Bitmap") -> Self:
        return self._apply(Operation.OR, other)

    def __iand__(self, other: "Bitmap") -> Self:
        return self._apply(Operation.AND, other)

    def __ixor__(self, other: "Bitmap") -> Self:
        return self._apply(Operation.XOR, other)

    def __isub__(self, other: "Bitmap") -> Self:
        return self._apply(Operation.ANDNOT, other)

    def __or__(self, other: "Bitmap") -> Self:
        return self.copy().__ior__(other)

    def __and__(self, other: "Bitmap") -> Self:
        return self.copy().__iand__(other)

    def __xor__(self, other: "Bitmap") -> Self:
        return self.copy().__ixor__(other)

    def __sub__(self, other: "Bitmap") -> Self:
        return self.copy().__isub__(other)

    def _summary(self, info: Info) -> str:
        return f"{info.count} values"
