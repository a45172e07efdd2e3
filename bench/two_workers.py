"""Deduplicates files into `out` with a pool of two processes:  two_workers.py FOLDER [--near]

It tells the work folder's largest size and the workers' memory as JSON on standard error.
"""

import json
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import bitsift

WORK = Path("out/.bitsift-work")


def main() -> None:
    found: dict[str, int] = {}

    def measure_when_all_is_read(progress: bitsift.Progress) -> None:
        if progress.bytes == progress.total_bytes:
            found["work_bytes"] = sum(path.stat().st_size for path in WORK.iterdir())
            found["hashes"] = json.loads((WORK / "plan.json").read_bytes())["hashes"]

    with ProcessPoolExecutor(2) as pool:
        bitsift.dedup(
            sys.argv[1],
            field="text",
            near="--near" in sys.argv,
            output_dir="out",
            executor=pool,
            progress=measure_when_all_is_read,
        )
    found["worker_bytes"] = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(json.dumps(found), file=sys.stderr)


if __name__ == "__main__":
    main()
