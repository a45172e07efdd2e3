"""The charts of the README and the manual."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Any

from measure import Contender
from page import IMAGES

OURS, OTHERS = "#d9480f", ("#495057", "#1c7ed6", "#94d82d")

# For each series, its value at each of some error rates.
Curves = Mapping[str, Sequence[float]]


def two_panels(title: str, **options: bool) -> tuple[Any, Any]:
    plotting = importlib.import_module("matplotlib.pyplot")
    plotting.rcParams.update(
        {
            "svg.fonttype": "none",
            "svg.hashsalt": "bitsift",
            "font.family": "sans-serif",
            "axes.spines.top": False,
            "axes.spines.right": False,
        }
    )
    figure, panels = plotting.subplots(1, 2, figsize=(9, 3.6), layout="constrained", **options)
    figure.suptitle(title)
    return figure, panels


def save(figure: Any, name: str) -> None:
    IMAGES.mkdir(parents=True, exist_ok=True)
    figure.savefig(IMAGES / name, metadata={"Date": None, "Creator": None})


def draw_dedup(field: Sequence[Contender]) -> None:
    figure, panels = two_panels("Deduplicating 10 million URLs (shorter is better)", sharey=True)
    names = [each.name.replace("`", "").replace("\\", "").replace("$", "\\$") for each in field]
    colours = [OURS if "bitsift" in name else OTHERS[0] for name in names]
    measures = {
        "Seconds": ([each.seconds for each in field], "%.2f"),
        "Peak memory, MB": ([each.peak_bytes / 1e6 for each in field], "%.0f"),
    }
    for panel, (unit, (values, form)) in zip(panels, measures.items(), strict=True):
        panel.bar_label(panel.barh(names, values, color=colours), fmt=form, padding=3)
        panel.set_xlabel(unit)
        panel.margins(x=0.2)
    panels[0].invert_yaxis()
    save(figure, "dedup.svg")


def draw_sizes(rates: Sequence[float], bits: Curves, cache_lines: Curves) -> None:
    figure, (memory, misses) = two_panels("What an error rate costs (lower is better)")
    for (name, values), colour in zip(bits.items(), (OURS, *OTHERS), strict=False):
        memory.plot(rates, values, label=name, color=colour)
        if name in cache_lines:
            misses.step(rates, cache_lines[name], where="mid", color=colour)
    memory.set(title="Memory", ylabel="Bits a key")
    misses.set(title="Memory accesses", ylabel="Cache lines that a key touches")
    gigabytes = memory.secondary_yaxis("right", functions=(lambda y: y / 8, lambda y: y * 8))
    gigabytes.set_ylabel("GB for a billion keys")
    ticks = {1e-1: "10%", 1e-2: "1%", 1e-4: "1e-4", 1e-6: "1e-6", 1e-9: "1e-9", 1e-12: "1e-12"}
    for panel in (memory, misses):
        panel.set(xscale="log", xlim=(max(rates), min(rates)), xlabel="Error rate")
        panel.set_xticks(list(ticks), list(ticks.values()))
        panel.set_ylim(bottom=0)
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    memory.legend(fontsize="small")
    save(figure, "sizes.svg")
