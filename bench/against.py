"""The tool beside that of another commit, to see whether a change has cost speed."""

import random
import shlex
import statistics
from pathlib import Path

import inputs
from measure import IS_TRIAL, ROOT, BenchError, Contender, output_of, shell
from page import print_table

ROUNDS = 4 if IS_TRIAL else 40


def resolve(commit: str) -> str:
    name = shlex.quote(f"{commit}^{{commit}}")
    return shell(f"git -C '{ROOT}' rev-parse --verify --short {name}").stdout.strip()


def build(commit: str) -> str:
    folder = Path("commits", commit)
    if not (folder / "build/bitsift").exists():
        print(f"Building {commit}", flush=True)
        shell(f"mkdir -p {folder} && git -C '{ROOT}' archive {commit} | tar -x -C {folder}")
        shell(f"cmake -S {folder} -B {folder}/build")
        shell(f"cmake --build {folder}/build --target bitsift --parallel $(nproc)")
    return f"{folder}/build/bitsift"


def interval(old: Contender, new: Contender) -> str:
    """Where the ratio of the medians lies in 95% of the resamplings of the rounds."""
    pairs, rng = list(zip(old.times, new.times, strict=True)), random.Random(1)
    found = []
    for _ in range(2000):
        olds, news = zip(*rng.choices(pairs, k=len(pairs)), strict=True)
        found.append(statistics.median(news) / statistics.median(olds))
    least, *_, most = statistics.quantiles(found, n=40)
    return f"{least:.3f} to {most:.3f}"


def run(commit: str) -> None:
    """The output is discarded, as writing it would hide a difference."""
    tools = build(commit), "./bitsift"
    cases = {
        "Plain": inputs.urls(),
        "Filter": f"-n {inputs.DISTINCT} -p 1e-6 {inputs.urls()}",
        "Exact": f"--exact {inputs.urls()}",
        "JSON field": f"-f url {inputs.json_rows()}",
        "JSON documents": f"-f text {inputs.documents()}",
        "gzip": inputs.gzipped(),
        "zstd": inputs.zstd(),
    }
    rows = []
    for name, arguments in cases.items():
        commands = [f"{tool} dedup {arguments}" for tool in tools]
        if len(set(map(output_of, commands))) != 1:
            raise BenchError(f"dedup {arguments}: {commit} prints other lines")
        old, new = (Contender("", f"TIMED {command} > /dev/null", None) for command in commands)
        for _ in range(ROUNDS // 2):
            for each in (old, new, new, old):  # so that neither gains by its place
                each.run()
        figures = old.seconds, new.seconds, new.seconds / old.seconds
        rows.append([name, *(f"{figure:.3f}" for figure in figures), interval(old, new)])
    print_table(
        f"This tree beside {commit}, in {ROUNDS} rounds. Above 1, it is slower",
        ["Input", f"{commit}, s", "This tree, s", "Ratio", "95% interval"],
        rows,
    )
