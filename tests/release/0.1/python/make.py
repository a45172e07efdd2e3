"""Wrote the files in this directory, with the package of release 0.1. See README.md."""

import json
import pickle
import shutil
import tempfile
from pathlib import Path

import bitsift
from bitsift import Bitmap, BloomFilter
from bitsift.scrapy import DupeFilter
from scrapy import Request
from scrapy.utils.test import get_crawler

assert bitsift.__version__ == "0.1.0"
HERE = Path(__file__).parent
NAMES = [f"host{n}.example" for n in range(3000)]
FILTERS = {
    "plain": {"capacity": 1000},
    "grown": {"capacity": 20},
    "seeded": {"capacity": 1000, "seed": 42},
    "domain": {"capacity": 1000, "keys": "domain"},
    "classic": {"capacity": 1000, "layout": "classic"},
}

false_positives = {}
for name, options in FILTERS.items():
    seen = BloomFilter(error_rate=0.2, **options)
    seen.update(NAMES[:600])
    if name == "domain":
        seen.allow("good.host1.example")
    (HERE / f"{name}.pickle").write_bytes(pickle.dumps(seen))
    false_positives[name] = [n for n in range(600, 3000) if NAMES[n] in seen]
(HERE / "bitmap.pickle").write_bytes(pickle.dumps(Bitmap([0, 7, 65_535])))

with tempfile.TemporaryDirectory() as job:
    settings = {"JOBDIR": job, "BITSIFT_CAPACITY": 700, "BITSIFT_ERROR_RATE": 0.05}
    crawler = get_crawler(settings_dict=settings | {"TWISTED_REACTOR_ENABLED": False})
    requests = [Request(f"https://{name}/") for name in NAMES]
    seen = DupeFilter.from_crawler(crawler)
    for request in requests[:600]:
        seen.request_seen(request)
    seen.close("shutdown")
    shutil.copy(f"{job}/requests.bsf", HERE)
with BloomFilter.open(HERE / "requests.bsf") as seen:
    keys = [crawler.request_fingerprinter.fingerprint(request).hex() for request in requests]
    false_positives["requests"] = [n for n in range(600, 3000) if keys[n] in seen]

(HERE / "false-positives.json").write_text(json.dumps(false_positives) + "\n")
