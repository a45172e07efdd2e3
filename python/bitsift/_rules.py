"""Published blocklists, and what decides a lookup."""

import enum
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ._native import KEY_KINDS, read_rule, starts_adblock_list


class Effect(enum.IntEnum):
    NONE = 0
    EMPTY = 1
    BLOCKS = 2
    ALLOWS = 3
    LEFT_OUT = 4


class Explanation(NamedTuple):
    """`cause` is a word such as "parent" or "allowlist". For "none" the entry is empty."""

    found: bool
    cause: str
    entry: bytes

    def __bool__(self) -> bool:
        return self.found


def read_rules(kind: str, lines: Iterable[str | bytes]) -> Iterator[tuple[Effect, list[bytes]]]:
    """A line that is no rule blocks itself."""
    is_adblock_list = None
    for given in lines:
        line = given.encode("utf-8", "surrogateescape") if isinstance(given, str) else given
        if is_adblock_list is None:
            line = line.removeprefix("\N{BYTE ORDER MARK}".encode())
            if not line.strip():
                continue
            is_adblock_list = starts_adblock_list(line)
        effect, keys = read_rule(KEY_KINDS.index(kind), is_adblock_list, line)
        yield (Effect.BLOCKS, [line]) if effect == Effect.NONE else (Effect(effect), keys)
