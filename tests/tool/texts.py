"""Words, runs and paragraphs in plain Python, and texts to try them on."""

import functools
import json
import random
import unicodedata

# As docs/reference/format.md lists them.
UNSPACED = """0E00-0EFF 1000-109F 1780-17FF 1950-19DF 1A00-1AAF 1B00-1B7F 3000-312F 31A0-31FF
3400-A4CF A980-A9FF AA60-AADF F900-FAFF FF66-FF9F 11700-1174F 16FE0-1B2FF"""
UNSPACED_RANGES = [[int(end, 16) for end in each.split("-")] for each in UNSPACED.split()]


@functools.cache
def role_of(character):
    category, code = unicodedata.category(character), ord(character)
    if 0x20000 <= code <= 0x3FFFF:
        return "alone"
    if 0xDC80 <= code <= 0xDCFF:  # a byte that is no UTF-8
        return "joins"
    if category[0] not in "LN":
        return "mark" if category[0] == "M" else "separates"
    is_unspaced = any(first <= code <= last for first, last in UNSPACED_RANGES)
    return "alone" if is_unspaced and category != "Nd" else "joins"


def folded(character):
    return next(
        each for each in (character.casefold(), character.lower(), character) if len(each) == 1
    )


def words_of(text):
    words, last = [], "separates"
    for character in text:
        role = role_of(character)
        if last != "separates" and (role == "mark" or role == last == "joins"):
            words[-1] += folded(character)
        elif role != "mark":
            words += [folded(character)] * (role != "separates")
            last = role
    return words


@functools.lru_cache(maxsize=20_000)
def _remembered_words_of(text):
    """The same texts are compared in many ways."""
    return tuple(words_of(text))


def runs_of(text, length):
    words = _remembered_words_of(text)
    runs = [words[at : at + length] for at in range(len(words) - length + 1)]
    return runs or [("whole", *words) if words else ("bytes", text)]


def jaccard(one, other):
    ours, theirs = set(runs_of(one, 5)), set(runs_of(other, 5))
    return len(ours & theirs) / len(ours | theirs)


class Model:
    """What dedup does with --paragraphs, --ngram or both."""

    def __init__(self, paragraphs=False, ngram=None, overlap=0.8):
        self.paragraphs, self.ngram, self.overlap, self.seen = paragraphs, ngram, overlap, set()

    def is_repeat(self, passage):
        runs = runs_of(passage, self.ngram or 10**9)
        share = sum(run in self.seen for run in runs) / len(runs)
        self.seen.update(runs)
        return share > self.overlap

    def rest_of(self, text):
        """None for a text that is dropped."""
        if not self.paragraphs:
            return None if self.is_repeat(text) else text
        lines = text.split("\n")
        stays = [len(_remembered_words_of(line)) < 5 or not self.is_repeat(line) for line in lines]
        rest = "\n".join(line for line, is_kept in zip(lines, stays, strict=True) if is_kept)
        if all(stays):
            return text
        rest = rest if stays[-1] else rest.removesuffix("\r")
        return rest if rest.strip(" \t\n\v\f\r") else None


class Writer(random.Random):
    def words(self, count):
        return [f"w{self.getrandbits(36):x}" for _ in range(count)]

    def text(self, count):
        return " ".join(self.words(count))

    def edited(self, text, changes):
        words = text.split(" ")
        for at in self.sample(range(len(words)), changes):
            [words[at]] = self.words(1)
        return " ".join(words)

    def chinese(self, count):
        return "".join(chr(self.randrange(0x4E00, 0x9FA0)) for _ in range(count))

    def corpus(self, count):
        """Documents that share paragraphs, whole or edited, and that need every kind of escape."""
        odd = ['"', "\\", "\\n", "\t", "\u00e9", "\U0001f600", "\u4e2d", ",", "/", "\\u0041", "\r"]
        pool, documents = ["", "Home", "four words only here", " "], []
        for _ in range(count):
            lines = []
            for _ in range(self.randint(1, 7)):
                line, choice = self.choice(pool), self.random()
                if choice < 0.4:
                    line = self.text(self.choice([5, 12, 40, 90])) + self.choice(odd) * 2
                    pool.append(line)
                elif choice < 0.5 and len(line) > 400:
                    line = self.edited(line, self.randint(1, 2))
                lines.append(line.upper() if choice > 0.9 else line)
            documents.append(self.choice(["\n", "\r\n"]).join(lines) + self.choice(["", "\n"]))
        return [text for text in documents + self.sample(documents, count // 5) if text.strip()]


def json_lines(texts, **options):
    records = ({"id": number, "text": text, "after": "a\nb"} for number, text in enumerate(texts))
    return "".join(json.dumps(record, **options) + "\n" for record in records).encode()


def texts_in(data):
    return [json.loads(line)["text"] for line in data.splitlines()]
