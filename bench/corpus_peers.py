"""Runs a peer of --near, --ngram or --paragraphs, at its fastest:  corpus_peers.py WAY INPUT [KEYS]

The first two write the documents that they keep to `out`. dolma writes only what to remove.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

BANDS, ROWS = 14, 8


def keep_new(path: str, is_new: Callable[[list[str]], bool]) -> None:
    """Words are only split at white space, which is the quickest way."""
    with open(path, "rb", 1 << 20) as lines, open("out", "wb", 1 << 20) as out:
        for line in lines:
            words = json.loads(line)["text"].lower().split()
            runs = zip(words, words[1:], words[2:], words[3:], words[4:], strict=False)
            if is_new(list(map(" ".join, runs)) or [" ".join(words)]):
                out.write(line)


def with_rensa(path: str) -> None:
    rensa = import_module("rensa")
    index, count = rensa.RMinHashLSH(threshold=0.0, num_perm=BANDS * ROWS, num_bands=BANDS), 0

    def is_new(runs: list[str]) -> bool:
        nonlocal count
        signature = rensa.RMinHash(num_perm=BANDS * ROWS, seed=1)
        signature.update(runs)
        matches = index.query(signature)
        index.insert(count := count + 1, signature)
        return not matches

    keep_new(path, is_new)


def with_datasketch(path: str, documents: int) -> None:
    datasketch = import_module("datasketch")
    blank = datasketch.MinHash(num_perm=BANDS * ROWS)
    with tempfile.TemporaryDirectory() as folder:
        index = datasketch.MinHashLSHBloom(
            num_perm=BANDS * ROWS,
            n=documents,
            fp=1e-9 / BANDS,
            save_dir=folder,
            params=(BANDS, ROWS),
        )

        def is_new(runs: list[str]) -> bool:
            signature = blank.copy()
            signature.update_batch(list(map(str.encode, runs)))
            is_found = index.query(signature)
            index.insert(signature)
            return not is_found

        keep_new(path, is_new)


def with_dolma(way: str, path: str, keys: int) -> None:
    """A separator that no text has makes each document one paragraph."""
    paragraphs: dict[str, object] = {
        "attribute_name": "repeats",
        "paragraph_separator": "\n" if "paragraphs" in way else "\0\0",
    }
    if "ngram" in way:
        paragraphs["by_ngram"] = {"ngram_length": 13, "stride": 1, "overlap_threshold": 0.8}
    documents = Path("out/documents/all.jsonl").absolute()
    documents.parent.mkdir(parents=True)
    documents.symlink_to(Path(path).absolute())
    import_module("dolma").deduper(
        {
            "documents": [str(documents)],
            "work_dir": {"input": "out/input", "output": "out/output"},
            "dedupe": {"name": "repeats", "paragraphs": paragraphs, "skip_empty": True},
            "bloom_filter": {
                "file": "out/filter",
                "read_only": False,
                "size_in_bytes": 0,
                "estimated_doc_count": keys,
                "desired_false_positive_rate": 0.01,
            },
            "processes": 1,
        }
    )


if __name__ == "__main__":
    if sys.argv[1] == "rensa":
        with_rensa(sys.argv[2])
    elif sys.argv[1] == "datasketch":
        with_datasketch(sys.argv[2], int(sys.argv[3]))
    else:
        with_dolma(sys.argv[1], sys.argv[2], int(sys.argv[3]))
