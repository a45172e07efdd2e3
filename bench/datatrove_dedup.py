"""Runs the four stages of datatrove's MinHash on two workers:  datatrove_dedup.py FOLDER

The documents that it keeps go to out/kept.
"""

import sys
from importlib import import_module

minhash = import_module("datatrove.pipeline.dedup.minhash")
tokenizers = import_module("datatrove.utils.word_tokenizers")


class AtSpaces(tokenizers.WhitespaceTokenizer):  # type: ignore[name-defined, misc]
    """Faster than any of its own, which all call a library for languages."""

    def word_tokenize(self, text: str) -> list[str]:
        return text.split()


def main() -> None:
    reader = import_module("datatrove.pipeline.readers").JsonlReader(sys.argv[1])
    writer = import_module("datatrove.pipeline.writers").JsonlWriter("out/kept", compression="zstd")
    stages = [
        ([reader, minhash.MinhashDedupSignature("out/signatures", language=AtSpaces())], 2),
        ([minhash.MinhashDedupBuckets("out/signatures", "out/buckets", lines_to_buffer=1000)], 14),
        ([minhash.MinhashDedupCluster("out/buckets", "out/repeats", lines_to_buffer=1000)], 1),
        ([reader, minhash.MinhashDedupFilter("out/repeats", lines_to_buffer=1000), writer], 2),
    ]
    for number, (steps, tasks) in enumerate(stages):
        import_module("datatrove.executor").LocalPipelineExecutor(
            steps, tasks, min(tasks, 2), f"out/logs/{number}", start_method="fork"
        ).run()


if __name__ == "__main__":
    main()
