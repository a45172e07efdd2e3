"""debian_docs.py FOLDER: prints the documents in the .deb files of FOLDER as JSON Lines.

A web page loses its markup, and each of its blocks becomes a line, as a crawler's extractor does.
"""

import gzip
import html
import json
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

HIDDEN = re.compile(r"<(head|script|style|nav)\b.*?</\1>|<!--.*?-->", re.S | re.I)
PREFORMATTED = re.compile(r"(<pre\b.*?</pre>)", re.S | re.I)
BLOCK = re.compile(r"</?(?:p|div|li|tr|h[1-6]|br|d[dt]|pre)\b[^>]*>", re.I)
TAG = re.compile(r"<[^>]*>")


def text_of_page(page: str) -> str:
    parts = PREFORMATTED.split(HIDDEN.sub("", page))
    parts[::2] = [" ".join(part.split()) for part in parts[::2]]
    lines = html.unescape(TAG.sub("", BLOCK.sub("\n", "".join(parts)))).split("\n")
    return "\n".join(filter(None, map(str.strip, lines)))


def documents_in(package: Path) -> Iterator[dict[str, str]]:
    words = ["dpkg-deb", "--fsys-tarfile", str(package)]
    with (
        subprocess.Popen(words, stdout=subprocess.PIPE) as unpacker,
        tarfile.open(fileobj=unpacker.stdout, mode="r|") as files,
    ):
        for member in files:
            name = member.name.removesuffix(".gz")
            is_text = member.isfile() and name.endswith((".html", ".txt", ".rst", ".pod"))
            if not (file := is_text and files.extractfile(member)):
                continue
            data = file.read() if name == member.name else gzip.decompress(file.read())
            text = data.decode(errors="replace")
            if text := text_of_page(text) if name.endswith(".html") else text:
                yield {"id": name, "source": package.name.partition("_")[0], "text": text}


if __name__ == "__main__":
    for each in sorted(Path(sys.argv[1]).glob("*.deb")):
        for document in documents_in(each):
            sys.stdout.buffer.write(json.dumps(document, ensure_ascii=False).encode() + b"\n")
