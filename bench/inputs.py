"""The generated lists, made once and then brought into the page cache."""

from pathlib import Path

from measure import rows_of


def generated(kind: str, lines: int, spread: int, seed: int = 1) -> str:
    path = f"{kind}-{lines}-{spread}-{seed}.txt"
    if not Path(path).exists():
        rows_of(f"bench/generate {kind} {lines} {spread} {seed} > part && mv part {path} && sync")
    rows_of(f"cat {path} > /dev/null")
    return path


def urls(lines: int = 20_000_000) -> str:
    return generated("urls", lines, lines * 3 // 4)
