"""check-includes.py [ROOT]: reports each #include that goes against the dependency order."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each includes only itself and those before it.
LIBRARY = [
    "include",
    "src/base",
    "src/kernels",
    "src/keys",
    "src/sieve",
    "src/similar",
    "src/pages",
    "src/allowlist",
    "src/structures",
    "src/set",
    "src/formats",
    "src/store",
    "src/guard",
]
# The folders of src/structures, and the others among them that each may include. Nothing else
# includes them, so the rest of the library sees only the interface in src/structures itself.
STRUCTURES = {
    "src/structures/bloom": [],
    "src/structures/blocked": ["src/structures/bloom"],
    "src/structures/classic": ["src/structures/bloom", "src/structures/blocked"],
    "src/structures/redisbloom": ["src/structures/bloom", "src/structures/blocked"],
    "src/structures/bitmap": [],
    "src/structures/table": [],
    "src/structures/window": [],
}
# Each includes only itself, those before it and the public header.
ENGINE = [
    "engine/caller.h",
    "engine/common",
    "engine/compression",
    "engine/records",
    "engine/input",
    "engine/output",
    "engine/run",
    "engine/options",
    "engine/backends",
    "engine/without",
    "engine/jobs",
    "engine/steps",
    "engine/engine.h",
    "engine/engine.c",
]
TOOL = [
    "cli/terminal",
    "cli/args",
    "cli/socketmap",
    "cli/without",
    "cli/commands",
    "cli/help",
    "cli/generate",
    "cli/main.c",
]
# What else each may include, besides itself and the public header.
FRONT_ENDS = {"redis": [], "python": ["engine/engine.h"], "java": []}

MAY_INCLUDE = {part: LIBRARY[: place + 1] for place, part in enumerate(LIBRARY)}
MAY_INCLUDE |= {
    part: [*MAY_INCLUDE["src/structures"], *others, part] for part, others in STRUCTURES.items()
}
MAY_INCLUDE |= {
    part: ["include", *(ENGINE + TOOL)[: place + 1]] for place, part in enumerate(ENGINE + TOOL)
}
MAY_INCLUDE |= {part: ["include", part, *others] for part, others in FRONT_ENDS.items()}


def part_of(root: Path, file: Path) -> str | None:
    if file.parent.parent == root / "src/structures":
        folder = str(file.parent.relative_to(root))
        return folder if folder in STRUCTURES else None
    return next((part for part in MAY_INCLUDE if file.is_relative_to(root / part)), None)


def faults_in(root: Path, file: Path) -> Iterator[str]:
    name, part = file.relative_to(root), part_of(root, file)
    if not part:
        yield f"{name}: its folder has no place in the order"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*(["<])([^">]+)', line)
        if not include:
            continue
        is_quoted, header = include[1] == '"', include[2]
        folders = [file.parent] if is_quoted else []
        folders += [root / folder for folder in (name.parts[0], "include", "engine", "src")]
        found = next((folder / header for folder in folders if (folder / header).is_file()), None)
        if not found and not is_quoted:
            continue  # a system header
        if not found or part_of(root, found.resolve()) not in MAY_INCLUDE[part]:
            yield f"{name}:{number}: {part} may not include {header}"


def main() -> None:
    root = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent / "..").resolve()
    folders = ["include", "src", "engine", "cli", *FRONT_ENDS]
    files = sorted(file for folder in folders for file in (root / folder).rglob("*.[ch]"))
    faults = [fault for file in files for fault in faults_in(root, file)]
    sys.exit("\n".join(faults) or None)


main()
