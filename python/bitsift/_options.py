"""The library's options and enums."""

import enum
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Literal, TypeAlias

from ._native import STRUCTURES, parse_age

# Only for type checkers: a word is checked against the library's own lists.
KeyKind: TypeAlias = Literal["text", "url", "domain", "email", "int", "access"]
Layout: TypeAlias = Literal["blocked", "classic", "table"]
Funnel: TypeAlias = Literal["auto", "utf8", "bytes", "chars", "int", "long"]

Age: TypeAlias = str | float | timedelta

LEAST_ERROR_RATE = 1e-24
ANY_OVERLAP = 1e-24
LEAST_WINDOW_ERROR_RATE = 1e-15
LONGEST_WINDOW = 5200 * 7 * 24 * 60 * 60

# By the library's names. One that is left out has its default. "flags" holds a Flag.
Options: TypeAlias = Mapping[str, float | str]


class Ability(enum.IntFlag):
    HAS_RATE = 1 << 0
    MATCHES_GUAVA = 1 << 3
    COUNTS_COPIES = 1 << 6
    FORGETS = 1 << 7
    IS_IMPORTED = 1 << 8
    IS_LAYOUT = 1 << 9


FILTERS = [name for name, abilities in STRUCTURES.items() if abilities & Ability.HAS_RATE]
LAYOUTS = [name for name, abilities in STRUCTURES.items() if abilities & Ability.IS_LAYOUT]


class Flag(enum.IntFlag):
    OVERFILL = 1 << 8
    WRITE = 1 << 16
    CREATE = 1 << 17
    SHARED = 1 << 18
    NO_WAIT = 1 << 19


class Operation(enum.IntEnum):
    OR = 0
    AND = 1
    XOR = 2
    ANDNOT = 3


def choice(name: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def _refuse_text(name: str, value: object) -> None:
    """The tool takes 1M and 1%, so people try them here."""
    if isinstance(value, str):
        raise TypeError(f"{name} must be a number, such as 1e6 or 0.01, and not the text {value!r}")


def whole(name: str, value: float | None, least: int = 1, end: int = 2**64) -> int:
    """Takes 1e9 too. None becomes 0."""
    _refuse_text(name, value)
    if value is not None and not (least <= value < end and value == int(value)):
        raise ValueError(f"{name} must be a whole number from {least} to {end - 1}, not {value!r}")
    return int(value or 0)


def rate(value: float | None) -> float:
    _refuse_text("error_rate", value)
    if value is not None and not LEAST_ERROR_RATE <= value < 1:
        raise ValueError(f"error_rate must be from {LEAST_ERROR_RATE} to below 1, not {value!r}")
    return value or 0


def share(name: str, value: float | None) -> float:
    """None becomes 0, so 0 must become something else."""
    _refuse_text(name, value)
    if value is not None and not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value!r}")
    return 0 if value is None else max(value, ANY_OVERLAP)


def age(name: str, value: Age | None) -> int:
    """In seconds. None becomes 0."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if not isinstance(value, str):
        return whole(f"{name} in seconds", value, end=LONGEST_WINDOW + 1)
    seconds = parse_age(value)
    if not seconds:
        raise ValueError(
            f'{name} must be an age such as "90s", "15m", "12h", "7d" or "2w", not {value!r}'
        )
    return seconds
