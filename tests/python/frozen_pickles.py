"""The pickles and crawls in each release's folder `python`.

Run as a script with the package of a release, it made them. tests/release/README.md says how.
"""

import json
import pickle
import shutil
import signal
import tempfile
import threading

import bitsift
from bitsift import Bitmap, BloomFilter
from crawling import Site, crawl, open_dupefilter
from frozen_edits import EDITED
from scrapy import Request
from scrapy.utils.request import fingerprint
from support import ROOT

NAMES = [f"host{n}.example" for n in range(3000)]
FIRST = {
    "plain": {"capacity": 1000},
    "grown": {"capacity": 20},
    "seeded": {"capacity": 1000, "seed": 42},
    "domain": {"capacity": 1000, "keys": "domain"},
    "classic": {"capacity": 1000, "layout": "classic"},
}
FILTERS = {
    "0.1": FIRST,
    "0.2": {
        **FIRST,
        "table": {"capacity": 100, "layout": "table"},
        "window": {"capacity": 1000, "window": "2000w"},
        "window-keys": {"window_keys": 3000},
    },
}
PICKLED_EDITS = ["hosts", "senders-table", "folded", "pages", "pages-keep_routes"]
SITE = "site.test"


def frozen(release):
    return ROOT / "tests/release" / release / "python"


def answers_to_probes(seen, name):
    return "".join(str(int(probe in seen)) for probe in EDITED[name].probes)


def make_filters(folder, filters):
    false_positives = {}
    for name, options in filters.items():
        seen = BloomFilter(error_rate=0.2, **options)
        seen.update(NAMES[:600])
        if name == "domain":
            seen.allow("good.host1.example")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(seen))
        false_positives[name] = [n for n in range(600, 3000) if NAMES[n] in seen]
    (folder / "bitmap.pickle").write_bytes(pickle.dumps(Bitmap([0, 7, 65_535])))

    requests = [Request(f"https://{name}/") for name in NAMES]
    with tempfile.TemporaryDirectory() as job:
        seen = open_dupefilter(JOBDIR=job, BITSIFT_CAPACITY=700, BITSIFT_ERROR_RATE=0.05)
        for request in requests[:600]:
            seen.request_seen(request)
        seen.close("shutdown")
        shutil.copy(f"{job}/requests.bsf", folder)
    with BloomFilter.open(folder / "requests.bsf") as seen:
        keys = [fingerprint(request).hex() for request in requests]
        false_positives["requests"] = [n for n in range(600, 3000) if keys[n] in seen]
    (folder / "false-positives.json").write_text(json.dumps(false_positives) + "\n")


def make_edited(folder):
    answers = {}
    for name in PICKLED_EDITS:
        options = dict(EDITED[name].options)
        seen = BloomFilter(layout=options.pop("structure", "blocked"), **options)
        for verb, keys in EDITED[name].edits:
            for key in keys:
                getattr(seen, verb.replace("remove", "discard"))(key)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(seen))
        answers[name] = answers_to_probes(seen, name)
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


def make_job(folder):
    with Site() as site:
        site.name = SITE
        threading.Thread(target=site.serve_forever, daemon=True).start()
        crawl(site, f"JOBDIR={folder}/job", "BITSIFT_CAPACITY=100", stop=signal.SIGINT, after=60)
    (folder / "fetched.json").write_text(json.dumps(sorted(site.fetches)) + "\n")


if __name__ == "__main__":
    release = bitsift.__version__.removesuffix(".0")
    make_filters(frozen(release), FILTERS[release])
    if release != "0.1":
        make_edited(frozen(release))
        make_job(frozen(release))
