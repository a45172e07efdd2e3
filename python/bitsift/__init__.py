"""Have I seen this before? Bloom filters and bitmaps for billions of keys in little memory."""

from ._bitmap import Bitmap
from ._bloom import BloomFilter
from ._errors import BitsiftWarning, DamagedError, ForkedError, FullError
from ._guard import Guard, GuardCounts
from ._native import version as __version__
from ._rules import Explanation
from ._sets import Info

__all__ = [
    "Bitmap",
    "BitsiftWarning",
    "BloomFilter",
    "DamagedError",
    "Explanation",
    "ForkedError",
    "FullError",
    "Guard",
    "GuardCounts",
    "Info",
    "__version__",
]
