"""What the calls on many keys take and give."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeAlias, cast

if TYPE_CHECKING:
    import numpy as np

Key: TypeAlias = str | bytes | bytearray | memoryview | SupportsIndex
Mask: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Keys: TypeAlias = Iterable[Key | None] | ArrowArray | ArrowStream


def is_data_frame(keys: Keys) -> bool:
    """It asks the type, as a pandas Series has an attribute for each label of its index."""
    return hasattr(type(keys), "columns")


def as_mask(answers: bytearray) -> Mask:
    """Polars runs without NumPy, and so must this. It takes a view of booleans too."""
    try:
        import numpy
    except ImportError:
        return cast(Mask, memoryview(answers).cast("?"))
    return numpy.frombuffer(answers, dtype=numpy.bool_)
