"""Writes figures as text, and puts tables between the markers of the manual's pages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from measure import IS_TRIAL, ROOT, BenchError

SOURCES = [ROOT / f"docs/{name}.md" for name in ("performance", "jobs/large-corpus", "jobs/java")]
PAGES = [ROOT / "build-bench/trial" / each.name if IS_TRIAL else each for each in SOURCES]
PAGE = PAGES[0]
IMAGES = PAGE.parent / "images"
MOST_LINES, MOST_WORDS, MOST_ROW_CHARACTERS = 200, 2000, 200

Table = list[list[str]]  # the first row is the heading


def figure(value: float) -> str:
    """To three digits, but with all those before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def seconds(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 1 else f"{value:.3f}" if value < 1 else figure(value)


def megabytes(size: float) -> str:
    return figure(size / 1e6)


def ratio(theirs: float, ours: float = 1) -> str:
    """A loss is in italics."""
    value = round(theirs / ours, 2)
    text = f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"
    return f"*{text}*" if value < 1 else text


def ratios(theirs: Mapping[str, float], ours: Mapping[str, float]) -> list[str]:
    return [ratio(theirs[job], spent) for job, spent in ours.items()]


def markdown(table: Table) -> str:
    heading, *rows = ("|" + "".join(f" {c} |" if c else " |" for c in row) for row in table)
    return "\n".join([heading, "|" + "---|" * len(table[0]), *rows])


def print_table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n\n{markdown([list(heading), *map(list, rows)])}", flush=True)


def _find(name: str) -> tuple[Path, re.Match[str]]:
    markers = re.compile(rf"^<!--{name}-->\n(.*?)^<!--/{name}-->$", re.M | re.S)
    for path in PAGES:
        if found := markers.search(path.read_text()):
            return path, found
    raise BenchError(f"no page has the markers <!--{name}--> and <!--/{name}-->")


def read(name: str) -> str:
    return _find(name)[1][1]


def write(name: str, text: str) -> None:
    path, old = _find(name)
    draft = path.with_suffix(".part")
    draft.write_text(old.string[: old.start(1)] + (text and text + "\n") + old.string[old.end(1) :])
    draft.replace(path)


def begin_trial() -> None:
    """Takes today's prose, and keeps the tables of earlier trials."""
    earlier = "".join(path.read_text() for path in PAGES if path.exists())
    texts = [source.read_text() for source in SOURCES]
    PAGE.parent.mkdir(exist_ok=True)
    for path, text in zip(PAGES, texts, strict=True):
        path.write_text(text)
    for name, table in re.findall(r"^<!--([\w-]+)-->\n(.*?)\n?^<!--/\1-->$", earlier, re.M | re.S):
        if any(f"<!--{name}-->" in text for text in texts):
            write(name, table)


def check_size() -> None:
    text = PAGE.read_text()
    lines, words = text.splitlines(), text.split()
    size = f"{PAGE} has {len(lines)} lines and {len(words):,} words"
    if len(lines) > MOST_LINES or len(words) > MOST_WORDS:
        raise BenchError(f"{size}, and may have {MOST_LINES} and {MOST_WORDS:,}")
    if max(map(len, lines)) > MOST_ROW_CHARACTERS:
        raise BenchError(f"{PAGE} has a row of over {MOST_ROW_CHARACTERS} characters")
    print(f"\n{size}")
