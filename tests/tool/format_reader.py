"""A reader written from docs/reference/format.md alone, to show that the document is enough."""

import collections
import hashlib
import io
import re
import struct

from texts import words_of
from xxhash import xxh3_64_intdigest as checksum
from xxhash import xxh3_128_intdigest

WORD = 2**64
PAGE = 8192
AUTO_SEED = 0x62697473696674
PLACED_BY_0_2, OTHER_SEED, IMPORTED, PLACED_BY_0_3 = 2, 4, 8, 16
BITMAP, TABLE, WINDOW, REDISBLOOM = 2, 3, 4, 5
MURMUR = 0xC6A4A7935BD1E995
OFFSETS = [
    int.from_bytes(hashlib.sha256(b"bitsift %d" % i).digest()[:4], "little") for i in range(56)
]


def hash_bytes(key, seed):
    size = len(key)
    if seed or not 32 <= size <= 192:
        return divmod(xxh3_128_intdigest(key, seed), WORD)[::-1]
    sums = [0, 0]
    for piece in range(3 if size <= 96 else 6):
        words = struct.unpack_from("<8I", key, min(32 * piece, size - 32))
        for turn in (0, 1):
            x = [(w + OFFSETS[8 * (piece + turn) + i]) % 2**32 for i, w in enumerate(words)]
            sums[turn] += x[0] * x[1] + x[2] * x[3] + x[4] * x[5] + x[6] * x[7]
    return (sums[0] + (sums[1] + size) * 0xBF58476D1CE4E5B9) % WORD, sums[1] % WORD


def hash_integer(value, seed):
    if value >= 2**63:
        return hash_bytes(b"%d" % value, seed)
    return (value * 0xBF58476D1CE4E5B9 + seed) % WORD, 0x9E3779B97F4A7C15


def murmur(key, seed):
    def shift(x):
        return x % WORD ^ x % WORD >> 47

    state = seed ^ len(key) * MURMUR
    for at in range(0, len(key), 8):
        word = int.from_bytes(key[at : at + 8], "little")
        state = (state ^ (shift(word * MURMUR) * MURMUR if at + 8 <= len(key) else word)) * MURMUR
    return shift(shift(state) * MURMUR)


def fold(a, b):
    return a * b % WORD ^ a * b // WORD


def salt_of(seed):
    return fold(fold(seed ^ 0x243F6A8885A308D3, 0x9E3779B97F4A7C15), 0xBF58476D1CE4E5B9) | 1


def spread(low, high, seed):
    salt = salt_of(seed)
    return fold(low ^ salt, high ^ 0x13198A2E03707344), ((low ^ salt) + high) % WORD


def segment_word(low, high, segment):
    state = (low + segment * high) % WORD
    return fold(state, state ^ 0xD6E8FEB86659FD93)


def swap(word):
    return (word >> 32 | word << 32) % WORD


def draw(hashed, seed, flags, segment):
    """Returns the word that gives a key's bits, and the one that says where they lie."""
    if flags & PLACED_BY_0_3:
        state = (hashed[0] + salt_of(seed) + (segment + 1) * swap(hashed[1])) % WORD
        mixed = state * swap(state) % WORD
        mixed ^= mixed >> 32
        return mixed * 0xD6E8FEB86659FD93 % WORD, mixed * 0x9E3779B97F4A7C15 % WORD
    word = segment_word(*(spread(*hashed, seed) if flags & PLACED_BY_0_2 else hashed), segment)
    return word, word * 0x9E3779B97F4A7C15 % WORD


def blocked_bits(draws, size, lanes):
    length = size // 64 // len(draws)
    for segment, (word, where) in enumerate(draws):
        cache_line, rest = divmod(where * length, WORD)
        for lane in range(8):
            if (lane + (rest >> 61)) % 8 < lanes:
                yield 512 * (segment * length + cache_line) + 64 * lane + (word >> 8 * lane) % 64


def table_line(page, number, slots):
    """The header, and what each used slot holds: its kept bits, and whether it has moved."""
    line = page[64 * (number % 128) :][:64]
    header, rest_bits = int.from_bytes(line[62:], "little"), 496 // slots - 16
    rests = int.from_bytes(line[2 * slots : 62], "little")
    tags = struct.unpack_from(f"<{header % 32}H", line)
    return header, [
        ((rests >> i * rest_bits) % 2**rest_bits * 2**15 + tag % 2**15, tag >> 15)
        for i, tag in enumerate(tags)
    ]


def window_line(page, number, slots, generation):
    """The fingerprints that are alive."""
    line = page[64 * (number % 128) :][:64]
    age = (generation - int.from_bytes(line[60:], "little")) % 2**32
    rest_bits = min(480 // slots - 3, 64) - 13
    rests = int.from_bytes(line[2 * slots : 60], "little")
    return [
        (rests >> i * rest_bits) % 2**rest_bits * 2**13 + halfword % 2**13
        for i, halfword in enumerate(struct.unpack_from(f"<{slots}H", line))
        if halfword >> 13 > age
    ]


def numbers_in(stream):
    number = shift = 0
    while byte := stream.read(1):
        number |= (byte[0] & 127) << shift
        shift += 7
        if byte[0] < 128:
            yield number
            number = shift = 0


def unpack_bitmap(data):
    """The bits of each page that the records touch."""
    stream, pages, following = io.BytesIO(data), collections.defaultdict(int), 0
    numbers = numbers_in(stream)
    for head in numbers:
        first, more = following + head // 2, next(numbers) if head % 2 else 0
        following = first + more + 1
        if head % 2 and not more:
            pages[first >> 16] = int.from_bytes(stream.read(PAGE), "little")
            following = first + 8 * PAGE
        else:
            for value in range(first, following):
                pages[value >> 16] |= 1 << value % 65536
    return {(0, page): bits.to_bytes(PAGE, "little") for page, bits in pages.items()}


NEAR, PARAGRAPHS, COMPACT = 1 << 21, 1 << 22, 1 << 23


def hash_128(data, seed):
    return divmod(xxh3_128_intdigest(data, seed), WORD)[::-1]


def hash_word(word, seed):
    first, second = salt_of(seed), salt_of(WORD - 1 - seed)
    if len(word) > 16:
        return hash_128(word, first)[0]
    low, high = struct.unpack("<QQ", word.ljust(16, b"\0"))
    return fold(low ^ first, high ^ second)


def hash_runs(words, length):
    return [
        tuple(
            sum(word * factor**i for i, word in enumerate(words[at : at + length][::-1])) % WORD
            for factor in (9, 5)
        )
        for at in range(len(words) - length + 1 if length else 0)
    ]


def hash_bands(runs, bands, rows):
    quarters = [struct.unpack("<4I", struct.pack("<QQ", *run)) for run in runs]
    factors = map(salt_of, range(bands * rows))
    minima = [min(each[i % 4] * k % 2**32 for each in quarters) for i, k in enumerate(factors)]
    packed = struct.pack(f"<{len(minima)}I", *minima)
    return [hash_128(packed[4 * rows * band :][: 4 * rows], band) for band in range(bands)]


def features_of(passage, seed, comparison):
    rate, _, _, flags, ngram, bands, rows = comparison
    words = [hash_word(word.encode(), seed) for word in words_of(passage)]
    runs = hash_runs(words, 5 if flags & NEAR else ngram)
    if runs and flags & NEAR:
        return hash_bands(runs, bands, rows)
    least, chance = bands or 1, 0.02
    while flags & COMPACT and chance > rate:
        least, chance = least + 1, chance * 0.02
    packed = struct.pack(f"<{len(words)}Q", *words)
    low, high = hash_128(packed, 0) if words else hash_128(passage.encode(), seed)
    lacking = range(least - len(set(runs)))
    return runs + [((low + i * 0x9E3779B97F4A7C15) % WORD, high) for i in lacking]


class SavedSet:
    def __init__(self, data, milliseconds=0):
        self.milliseconds = milliseconds
        end, last = max(
            struct.unpack_from("<QQ", root, 16)
            for root in (data[:4096], data[4096:8192])
            if root[:8] == b"\x89BSF\r\n\x1a\n"
            and struct.unpack_from("<II", root, 8) in ((2, 0), (3, 0), (4, 0))
            and checksum(root[:-8]) == int.from_bytes(root[-8:], "little")
        )
        self.pages, self.allowed, self.sections = {}, set(), 0
        at, chain = 8192, 0
        while at < end:
            at, chain = self.read_section(data, at, chain)
            self.sections += 1
        assert (at, chain) == (end, last)

    def read_section(self, data, at, chain):
        self.structure, self.kind, self.seed = struct.unpack_from("<BB6xQ", data, at)
        stages, replaces, runs, pages, allowlist = struct.unpack_from("<IIQQQ", data, at + 40)
        [data_bytes] = struct.unpack_from("<Q", data, at + 72)
        index_sum, header_sum = struct.unpack_from("<QQ", data, at + 112)
        assert checksum(data[at : at + 120], chain) == header_sum
        self.clock, self.window, self.window_keys = struct.unpack_from("<Q8xQQ", data, at + 80)
        form = struct.Struct(
            {TABLE: "<Q16xI4x", WINDOW: "<Q8xQ80x"}.get(self.structure, "<Q24xHHHH")
        )
        size = -(-(form.size * stages + 24 * runs + 8 * pages + allowlist) // 64) * 64
        index, at = data[at + 128 : at + 128 + size], at + 128 + size
        assert checksum(index) == index_sum

        self.stages = list(form.iter_unpack(index[: form.size * stages]))
        index = index[form.size * stages :]
        sums = iter(struct.unpack_from(f"<{pages}Q", index, 24 * runs))
        for stage, first, count in struct.iter_unpack("<QQQ", index[: 24 * runs]):
            for page in range(first, first + count):
                left = -(-self.stages[stage][0] // 64) * 64 - page * PAGE if stages else PAGE
                self.pages[stage, page] = data[at : at + min(left, PAGE)]
                assert checksum(self.pages[stage, page]) == next(sums)
                at += min(left, PAGE)
        if self.structure == BITMAP and not runs:
            packed, at = data[at : at + data_bytes], at + data_bytes
            assert [checksum(packed[i : i + PAGE]) for i in range(0, data_bytes, PAGE)] == [*sums]
            self.pages |= unpack_bitmap(packed)
        entries = index[24 * runs + 8 * pages :][:allowlist]
        self.allowed = set() if replaces & 1 else self.allowed
        while entries:
            entry_type, size = divmod(int.from_bytes(entries[:4], "little"), 2**30)
            if entry_type < 2:
                self.allowed.add(entries[4 : 4 + size])
            if entry_type == 3:
                self.comparison = struct.unpack("<3d4I", entries[4 : 4 + size])
            entries = entries[4 + size :]
        return at, header_sum

    def bit(self, stage, index):
        page = self.pages.get((stage, index // 8 // PAGE))
        return bool(page and page[index // 8 % PAGE] >> index % 8 & 1)

    def values(self):
        return [
            8 * (page * PAGE + place) + bit
            for (_, page), bits in sorted(self.pages.items())
            for match in re.finditer(b"[^\0]", bits)
            for place in [match.start()]
            for bit in range(8)
            if bits[place] >> bit & 1
        ]

    def features(self, text):
        lines = text.split("\n") if self.comparison[3] & PARAGRAPHS else []
        passages = [line for line in lines if len(words_of(line)) >= 5] or [text]
        return [
            each
            for passage in passages
            for each in features_of(passage, self.seed, self.comparison)
        ]

    def hash(self, key, seed):
        if isinstance(key, tuple):  # a feature
            return key
        if self.structure == REDISBLOOM:
            return murmur(key, MURMUR), murmur(key, murmur(key, MURMUR))
        return hash_integer(int(key), seed) if self.kind == 4 else hash_bytes(key, seed)

    def annex_keys(self):
        annex = b"".join(page for (region, _), page in sorted(self.pages.items()) if region == 0)
        return {
            high * WORD + low for low, high, copies in struct.iter_unpack("<3Q", annex) if copies
        }

    def table_stage_has(self, region, key):
        size, slots = self.stages[region]
        lines, kept_bits = size // 64, 496 // slots - 1
        bits = min(kept_bits + lines.bit_length() - 1, 120)
        low, high = spread(*self.hash(key, self.seed), self.seed)
        fingerprint = (low * WORD + high) >> (128 - bits)
        home = ((fingerprint << (128 - bits)) // WORD * lines) // WORD
        second = home ^ (2 * fingerprint + 1) % min(lines, 128)
        page, kept = self.pages[region, home // 128], fingerprint % 2**kept_bits
        header, at_home = table_line(page, home, slots)
        is_marked = header >> (8 + fingerprint % 8) & 1
        return (
            (kept, 0) in at_home
            or (is_marked and (kept, 1) in table_line(page, second, slots)[1])
            or (header & 32 and fingerprint * 256 + region - 1 in self.annex_keys())
        )

    def window_stage_has(self, number, key):
        if self.window:
            generation = 4 * max(self.clock, self.milliseconds) // (1000 * self.window)
        else:
            generation = 4 * self.clock // self.window_keys
        size, slots = self.stages[number]
        hashed = spread(*self.hash(key, self.seed), self.seed)
        fingerprint = segment_word(*hashed, 1) % 2 ** min(480 // slots - 3, 64)
        first = segment_word(*hashed, 0) * (size // 64) // WORD
        second = first ^ (2 * fingerprint + 1) % min(size // 64, 128)
        page = self.pages[number, first // 128]
        return any(
            fingerprint in window_line(page, line, slots, generation) for line in (first, second)
        )

    def stage_has(self, number, key):
        size, segments, lanes, hashes, flags = self.stages[number]
        seed = self.seed ^ AUTO_SEED if flags & OTHER_SEED else self.seed
        hashed = self.hash(key, seed)
        if flags & IMPORTED:
            low, high = hashed
            bits = ((low + i * high) % WORD % (8 * size) for i in range(hashes))
            return all(self.bit(number, index) for index in bits)
        draws = [draw(hashed, seed, flags, segment) for segment in range(segments)]
        return all(self.bit(number, index) for index in blocked_bits(draws, size, lanes))

    def __contains__(self, key):
        """For a key in its normal form, in any set but a classic filter."""
        if self.structure == BITMAP:
            return self.bit(0, int(key))
        if self.structure == TABLE:
            return key not in self.allowed and any(
                self.table_stage_has(region, key) for region in range(1, len(self.stages))
            )
        has = self.window_stage_has if self.structure == WINDOW else self.stage_has
        return key not in self.allowed and any(
            has(number, key) for number in range(len(self.stages))
        )
