"""The filter in each of its layouts, and its plan."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import AnyStr, Self

from . import _native
from ._batches import Key, Keys, Mask
from ._errors import BitsiftWarning, DamagedError
from ._native import FUNNELS, KEY_KINDS, STRUCTURES
from ._options import (
    FILTERS,
    LAYOUTS,
    Ability,
    Age,
    Flag,
    Funnel,
    KeyKind,
    Layout,
    Options,
    age,
    choice,
    rate,
    share,
    whole,
)
from ._rules import Explanation, add_rules
from ._sets import BaseSet, Info, Mode, Path


def _options(
    capacity: float | None, error_rate: float | None, keys: KeyKind | None, funnel: Funnel = "auto"
) -> Options:
    if keys == "text" and funnel in ("int", "long"):
        raise ValueError(f'funnel={funnel!r} takes only integers, so it cannot go with keys="text"')
    return {
        **({"keys": choice("keys", keys, KEY_KINDS)} if keys else {}),
        "capacity": whole("capacity", capacity),
        "error_rate": rate(error_rate),
        "funnel": choice("funnel", funnel, FUNNELS),
    }


def _shape(layout: Layout, max_bytes: int | None, seed: int, grow: bool) -> Options:
    return {
        "structure": choice("layout", layout, LAYOUTS),
        "max_bytes": whole("max_bytes", max_bytes),
        "seed": whole("seed", seed, least=0),
        "grow": bool(grow),
    }


def _url_rules(keys: KeyKind | None, **rules: bool) -> dict[str, bool]:
    for name, is_wanted in rules.items():
        if is_wanted and keys != "url":
            raise ValueError(f'URL rules such as {name} need keys="url"')
    return {name: bool(is_wanted) for name, is_wanted in rules.items()}


def _window(window: Age | None, window_keys: float | None, refresh: bool) -> dict[str, int]:
    return {
        "window": age("window", window),
        "window_keys": whole("window_keys", window_keys),
        "refresh": bool(refresh),
    }


def _comparison(
    near: bool, similarity: float | None, paragraphs: bool, ngram: int | None, overlap: float | None
) -> Options:
    if isinstance(ngram, bool):
        raise TypeError("ngram takes the number of words in a run, such as 13")
    if not isinstance(near, bool) and near not in (0, 1, None):
        raise TypeError(f"near takes True or False; did you mean similarity={near!r}?")
    return {
        "near": bool(near),
        "similarity": share("similarity", similarity),
        "paragraphs": bool(paragraphs),
        "ngram": whole("ngram", ngram),
        "overlap": share("overlap", overlap),
    }


@dataclass(frozen=True)
class Plan:
    structure: str
    capacity: int
    error_rate: float
    bytes: int
    expected_drops: float  # distinct keys that are taken for repeats while it fills up


def plan(
    capacity: float | None = None,
    error_rate: float | None = None,
    *,
    keys: KeyKind = "text",
    max_bytes: int | None = None,
    grow: bool = True,
    seed: int = 0,
    layout: Layout = "blocked",
    window: Age | None = None,
    window_keys: float | None = None,
    refresh: bool = False,
    near: bool = False,
    similarity: float | None = None,
    paragraphs: bool = False,
    ngram: int | None = None,
    overlap: float | None = None,
) -> Plan:
    """Describes the BloomFilter that these arguments would make, and allocates nothing for it.

    Any two of capacity, error_rate and max_bytes decide the third.
    """
    found, expected_drops = _native.plan(
        {
            **_options(capacity, error_rate, keys),
            **_shape(layout, max_bytes, seed, grow),
            **_window(window, window_keys, refresh),
            **_comparison(near, similarity, paragraphs, ngram, overlap),
        }
    )
    return Plan(
        found["structure"], found["capacity"], found["error_rate"], found["bytes"], expected_drops
    )


class BloomFilter(BaseSet):
    """A set that never denies a key it was given, and accepts any other at `error_rate` at most.

    The default rate is 1e-9. Past its capacity it grows or, with grow=False, raises FullError.
    With layout="table" it can also remove keys. With a window, it forgets them by their age.

    With near, paragraphs or ngram it compares texts by their words. `add` and `new_mask` then say
    what `bitsift dedup` would keep, and `in` and `contains_mask` what `bitsift check` would find.
    """

    _structures = FILTERS
    _is_known_table = False

    def __init__(
        self,
        capacity: float | None = None,
        error_rate: float | None = None,
        *,
        keys: KeyKind | None = None,
        max_bytes: int | None = None,
        grow: bool = True,
        overfill: bool = False,
        seed: int = 0,
        layout: Layout = "blocked",
        funnel: Funnel = "auto",
        ignore_case: bool = False,
        sort_query: bool = False,
        drop_tracking: bool = False,
        keep_routes: bool = False,
        drop_routes: bool = False,
        any_line: bool = False,
        window: Age | None = None,
        window_keys: float | None = None,
        refresh: bool = False,
        near: bool = False,
        similarity: float | None = None,
        paragraphs: bool = False,
        ngram: int | None = None,
        overlap: float | None = None,
    ) -> None:
        options = {
            **_options(capacity, error_rate, keys, funnel),
            "ignore_case": bool(ignore_case),
            **_url_rules(
                keys,
                sort_query=sort_query,
                drop_tracking=drop_tracking,
                keep_routes=keep_routes,
                drop_routes=drop_routes,
                any_line=any_line,
            ),
            **_window(window, window_keys, refresh),
            **_comparison(near, similarity, paragraphs, ngram, overlap),
            **_shape(layout, max_bytes, seed, grow),
            "flags": Flag.OVERFILL if overfill else 0,
        }
        self._create(options)
        if max_bytes and (unchosen := self.info.unchosen_rate):
            self._close(False)
            raise ValueError(
                f"max_bytes={max_bytes} gives an error rate of {unchosen}, so up to that share of "
                "new keys would be taken for repeats; raise max_bytes, or accept it with "
                f"error_rate={unchosen}"
            )

    @classmethod
    def open(
        cls,
        path: Path,
        mode: Mode = "r",
        *,
        capacity: float | None = None,
        error_rate: float | None = None,
        keys: KeyKind | None = None,
        layout: Layout | None = None,
        wait: bool = True,
        shared: bool = False,
        ignore_case: bool = False,
        sort_query: bool = False,
        drop_tracking: bool = False,
        keep_routes: bool = False,
        drop_routes: bool = False,
        any_line: bool = False,
        window: Age | None = None,
        window_keys: float | None = None,
        refresh: bool = False,
        near: bool = False,
        similarity: float | None = None,
        paragraphs: bool = False,
        ngram: int | None = None,
        overlap: float | None = None,
    ) -> Self:
        """Mode "r" reads, "w" also writes, and "c" also creates the set if it is missing.

        As in the tool, an option that contradicts a saved set is an error.
        """
        if layout and (window or window_keys):
            raise ValueError("a filter with a window has no layout; leave that out")
        options = {
            **_options(capacity, error_rate, keys),
            "ignore_case": bool(ignore_case),
            **_url_rules(
                keys,
                sort_query=sort_query,
                drop_tracking=drop_tracking,
                keep_routes=keep_routes,
                drop_routes=drop_routes,
                any_line=any_line,
            ),
            **_window(window, window_keys, refresh),
            **_comparison(near, similarity, paragraphs, ngram, overlap),
        }
        if layout:
            options["structure"] = choice("layout", layout, LAYOUTS)
        self = cls._opened(path, mode, wait, shared, options)
        if name := self._find_contradiction(options):
            saved = self._describe()["initial_capacity" if name == "capacity" else name]
            self._close(False)
            keyword = "layout" if name == "structure" else name
            raise ValueError(
                f"{keyword}={options[name]!r} contradicts {os.fspath(path)!r}, which has "
                f"{keyword}={saved!r}; leave the option out, or make a new set"
            )
        return self

    @classmethod
    def from_guava(
        cls,
        data: bytes,
        funnel: Funnel,
        *,
        capacity: float | None = None,
        error_rate: float | None = None,
        grow: bool = True,
    ) -> Self:
        """From the bytes of Guava's writeTo. The wrong funnel gives wrong answers.

        Once the filter has grown, it cannot go back to Guava.
        """
        options = {**_options(capacity, error_rate, None, funnel), "grow": bool(grow)}
        return cls._loaded("guava", data, options)

    @classmethod
    def from_redisbloom(
        cls,
        dump: bytes,
        *,
        capacity: float | None = None,
        error_rate: float | None = None,
        max_bytes: int | None = None,
    ) -> Self:
        """From the chunks of RedisBloom's BF.SCANDUMP, joined in order.

        The capacity counts its keys and the new ones. The error rate is for the new ones.
        """
        options = {
            **_options(capacity, error_rate, None),
            "max_bytes": whole("max_bytes", max_bytes),
        }
        if not isinstance(dump, bytes | bytearray | memoryview):
            raise TypeError('the dump must be bytes; join its chunks with b"".join')
        try:
            return cls._loaded("redisbloom", dump, options)
        except DamagedError:
            raise DamagedError(
                "the data is not exactly one dump of a Bloom filter from RedisBloom 2.2.1 or "
                "later; it needs each chunk of BF.SCANDUMP once, in order"
            ) from None
        except ValueError:
            raise ValueError(
                "the filter has too many sub-filters or hashes, or RedisBloom's early 32-bit hash"
            ) from None

    def to_guava(self) -> bytes:
        return self._dump("guava")

    def tell_time(self, seconds: float | None) -> None:
        """Makes a window go by this time, as from time.time(), and no longer by the clock.

        None goes back to the clock.
        """
        # Any more must be milliseconds, which would stop a saved set's clock for ages.
        if seconds is not None and not 0 <= seconds <= 1e11:
            raise ValueError(f"the time must be in seconds since 1970, not {seconds!r}")
        self._tell_time(None if seconds is None else round(seconds * 1000))

    def _require_table(self) -> None:
        """It asks only once, as `info` takes far longer than a removal."""
        if self._is_known_table:
            return
        abilities = STRUCTURES[self.info.structure]
        if abilities & Ability.FORGETS:
            raise ValueError("a filter with a window cannot remove or count keys; use allow")
        if not abilities & Ability.COUNTS_COPIES:
            raise ValueError(
                'a Bloom filter cannot remove or count keys; use allow, or layout="table"'
            )
        self._is_known_table = True

    def remove(self, key: Key) -> None:
        """Undoes one add. Remove only keys that were added: another can take one of them out."""
        self._require_table()
        if not self._remove(key):
            raise KeyError(key)

    def discard(self, key: Key) -> None:
        """As remove, with no error for a key that is absent."""
        self._require_table()
        self._remove(key)

    def remove_many(self, keys: Keys) -> Mask:
        """Removes the keys, and gives a boolean for each: whether it was there."""
        self._require_table()
        return self._mask(keys, "remove")

    def count_copies(self, key: Key) -> int:
        """The key's adds less its removals. It is too high at the error rate at most."""
        self._require_table()
        return self._count_copies(key)

    @property
    def short_texts(self) -> int:
        """How many texts that this object added were too short for a run or a paragraph."""
        return self._count_short_texts()

    def update(self, *batches: Keys) -> None:
        """Adds the keys of each iterable, buffer or Arrow column.

        As `bitsift create` does, it warns of texts that are too short for a run or a paragraph.
        """
        before = self.short_texts
        super().update(*batches)
        if count := self.short_texts - before:
            warnings.warn(
                f"{count:,} of the texts had too few words for a run or a paragraph, "
                "and cannot be found inside a longer text",
                BitsiftWarning,
                stacklevel=2,
            )

    def cut_repeats(self, text: AnyStr) -> AnyStr | None:
        """Adds a text to a filter of paragraphs, and gives it without those that were seen.

        It gives None if nothing is left.
        """
        if isinstance(text, str):
            rest = self._cut_repeats(text)
            return None if rest is None else rest.decode(errors="surrogateescape")
        return self._cut_repeats(text)

    def allow(self, key: Key) -> bool:
        """Makes the key absent until it is added again. Returns whether the allowlist changed."""
        return self._edit_allowlist(key, True)

    def unallow(self, key: Key) -> bool:
        return self._edit_allowlist(key, False)

    def allowed(self) -> list[bytes]:
        return self._list_allowed()

    def add_rules(self, lines: Iterable[str | bytes], *more: Iterable[str | bytes]) -> int:
        """Adds blocklists as they are published, and puts their exceptions on the allowlist.

        Returns how many of their rules were left out, as being for less than a whole domain.
        """
        return add_rules(self, [lines, *more])

    def explain(self, key: Key) -> Explanation:
        """Looks the key up, and says which entry decided."""
        return Explanation(*self._explain(key))

    def current_error_rate(self) -> float:
        """Exact, from all the bits."""
        return self._measure()

    def __or__(self, other: "BloomFilter") -> Self:
        return self.copy().__ior__(other)

    def __ior__(self, other: "BloomFilter") -> Self:
        if not isinstance(other, BloomFilter):
            return NotImplemented
        self._merge(other)
        return self

    def _summary(self, info: Info) -> str:
        contents = f"{info.keys} keys"
        if info.near:
            contents = f"texts, similarity={info.similarity}"
        elif info.ngram or info.paragraphs:
            contents = f"runs of {info.ngram} words" if info.ngram else "paragraphs"
        return f"{info.count} {contents}, error_rate={info.error_rate}"
