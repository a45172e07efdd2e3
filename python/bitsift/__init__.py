"""Have I seen this before? Bloom filters and bitmaps for billions of keys in little memory."""

from typing import TYPE_CHECKING

from ._bitmap import Bitmap
from ._bloom import BloomFilter, Plan, plan
from ._errors import BitsiftWarning, DamagedError, ForkedError, FullError
from ._files import check, dedup
from ._guard import Guard, GuardCounts
from ._native import version as __version__
from ._rules import Explanation
from ._running import FileResult, Progress, Result
from ._sets import Info

if TYPE_CHECKING:
    from ._async_guard import AsyncGuard
else:

    def __getattr__(name: str) -> object:
        """Importing asyncio would take longer than all the rest of the package."""
        if name != "AsyncGuard":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._async_guard import AsyncGuard

        return AsyncGuard


__all__ = [
    "AsyncGuard",
    "Bitmap",
    "BitsiftWarning",
    "BloomFilter",
    "DamagedError",
    "Explanation",
    "FileResult",
    "ForkedError",
    "FullError",
    "Guard",
    "GuardCounts",
    "Info",
    "Plan",
    "Progress",
    "Result",
    "__version__",
    "check",
    "dedup",
    "plan",
]
