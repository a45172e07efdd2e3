// The library beside Boost.Bloom:  boost_bloom bytes|ints KEYS RATE
//
// All filters are alive at once and take turns on slices of the same keys, so that noise hits them
// alike. Prints each one's name, bits a key and false-positive rate, and then its median
// ns for add, hit and miss: in batches, and one key at a time.
#include "bitsift.h"
#include "support.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <boost/bloom.hpp>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <sys/mman.h>
#include <vector>

namespace {

constexpr size_t block_keys = 2048, key_bytes = 64, slice_keys = 1000000, least_rounds = 7;
enum work { add, hit, miss };

// Keys are made outside the timing, a block at a time, and are in cache as they would be for a
// program that has just read them.
struct block {
    alignas(key_bytes) std::array<char, block_keys * key_bytes> text{};
    std::array<bitsift_key, block_keys> keys{};
    std::array<std::string_view, block_keys> views{};
    std::array<int64_t, block_keys> ints{};
    std::array<uint8_t, block_keys> answers{};
    size_t count = 0;
    bool is_batch = true;

    block() {
        for (size_t i = 0; i < text.size(); i++)
            text[i] = static_cast<char>('a' + i % key_bytes % 26);
        for (size_t i = 0; i < block_keys; i++) {
            keys[i] = {&text[i * key_bytes], key_bytes};
            views[i] = {&text[i * key_bytes], key_bytes};
        }
    }

    void fill(uint64_t first, size_t size) {
        count = size;
        for (size_t i = 0; i < count; i++) {
            ints[i] = static_cast<int64_t>(scramble(first + i));
            std::memcpy(&text[i * key_bytes + 48], &ints[i], sizeof ints[i]);
        }
    }
};

struct settings {
    bool uses_ints;
    uint64_t keys;
    double rate;
};

struct contender {
    std::string name;
    std::array<std::vector<double>, 6> times;
    std::array<uint64_t, 3> found{}, asked{};
    virtual ~contender() = default;
    virtual double bits() const = 0;
    virtual void clear() = 0;
    virtual void insert(block &keys) = 0;
    virtual void look_up(block &keys, work kind) = 0;
};

void require(bitsift_status status) {
    if (status < 0)
        throw std::runtime_error(bitsift_status_text(status));
}

struct ours : contender {
    settings run;
    bitsift_set *set = nullptr;

    ours(settings given, bitsift_structure structure) : run(given) {
        bitsift_options options = BITSIFT_OPTIONS_INIT;
        options.structure = structure;
        options.capacity = run.keys;
        options.error_rate = run.rate;
        options.keys = run.uses_ints ? BITSIFT_KEYS_INT : BITSIFT_KEYS_TEXT;
        require(bitsift_create(&options, &set));
        name = structure == BITSIFT_TABLE ? "table" : "blocked";
    }
    ~ours() override {
        bitsift_free(set);
    }
    double bits() const override {
        bitsift_info info = BITSIFT_INFO_INIT;
        bitsift_describe(set, &info);
        return static_cast<double>(info.bytes) * 8;
    }
    void clear() override {
        require(bitsift_clear(set));
    }
    void insert(block &b) override {
        if (b.is_batch && run.uses_ints)
            require(bitsift_add_int_batch(set, b.ints.data(), b.count, nullptr, nullptr));
        else if (b.is_batch)
            require(bitsift_add_batch(set, b.keys.data(), b.count, nullptr, nullptr));
        else if (run.uses_ints)
            std::for_each_n(b.ints.begin(), b.count,
                            [s = set](int64_t key) { bitsift_add_int(s, key); });
        else
            std::for_each_n(b.keys.begin(), b.count,
                            [s = set](bitsift_key key) { bitsift_add(s, key.data, key.size); });
    }
    void look_up(block &b, work /*kind*/) override {
        if (b.is_batch && run.uses_ints)
            require(bitsift_may_contain_int_batch(set, b.ints.data(), b.count, b.answers.data()));
        else if (b.is_batch)
            require(bitsift_may_contain_batch(set, b.keys.data(), b.count, b.answers.data()));
        else if (run.uses_ints)
            std::transform(b.ints.begin(), b.ints.begin() + b.count, b.answers.begin(),
                           [s = set](int64_t key) { return bitsift_may_contain_int(s, key); });
        else
            std::transform(
                b.keys.begin(), b.keys.begin() + b.count, b.answers.begin(),
                [s = set](bitsift_key key) { return bitsift_may_contain(s, key.data, key.size); });
    }
};

// Huge pages, which bitsift also asks for. A small filter gets none on either side.
template <class T> struct page_allocator {
    using value_type = T;
    page_allocator() = default;
    template <class U> page_allocator(const page_allocator<U> & /*other*/) {
    }
    T *allocate(size_t count) {
        constexpr size_t huge_page = 2 << 20;
        size_t size = (count * sizeof(T) + huge_page - 1) / huge_page * huge_page;
        void *memory = std::aligned_alloc(huge_page, size);
        if (count * sizeof(T) >= huge_page)
            madvise(memory, size, MADV_HUGEPAGE);
        return static_cast<T *>(memory);
    }
    void deallocate(T *memory, size_t /*count*/) {
        std::free(memory);
    }
    bool operator==(const page_allocator & /*other*/) const {
        return true;
    }
};

struct xxh3 {
    using is_avalanching = std::true_type;
    size_t operator()(std::string_view key) const {
        return XXH3_64bits(key.data(), key.size());
    }
};

template <class Key, class Hash, size_t K, class Subfilter, size_t Stride>
struct theirs : contender {
    boost::bloom::filter<Key, K, Subfilter, Stride, Hash, page_allocator<unsigned char>> filter;

    theirs(const std::string &label, settings run) : filter(run.keys, run.rate) {
        name = (K > 1 ? std::to_string(K) + " x " : "") + label + (Stride ? ", stride 1" : "");
        name += std::is_same_v<Hash, xxh3> ? ", XXH3" : "";
    }
    static const Key *keys_of(const block &b) {
        if constexpr (std::is_integral_v<Key>)
            return b.ints.data();
        else
            return b.views.data();
    }
    double bits() const override {
        return static_cast<double>(filter.capacity());
    }
    void clear() override {
        filter.clear();
    }
    void insert(block &b) override {
        const Key *keys = keys_of(b);
        if (b.is_batch)
            filter.insert(keys, keys + b.count);
        else
            std::for_each_n(keys, b.count, [this](const Key &key) { filter.insert(key); });
    }
    void look_up(block &b, work /*kind*/) override {
        const Key *keys = keys_of(b);
        uint8_t *answer = b.answers.data();
        if (b.is_batch)
            filter.may_contain(keys, keys + b.count,
                               [&answer](const Key &, bool found) { *answer++ = found; });
        else
            std::transform(keys, keys + b.count, answer,
                           [this](const Key &key) { return filter.may_contain(key); });
    }
};

using field = std::vector<std::unique_ptr<contender>>;

template <size_t K, class Subfilter, size_t Stride = 0>
void enter(field &all, const std::string &label, settings run) {
    using text = std::string_view;
    if (run.uses_ints) {
        all.emplace_back(
            new theirs<int64_t, boost::hash<int64_t>, K, Subfilter, Stride>(label, run));
    } else {
        all.emplace_back(new theirs<text, boost::hash<text>, K, Subfilter, Stride>(label, run));
        all.emplace_back(new theirs<text, xxh3, K, Subfilter, Stride>(label, run));
    }
}

// The fastest shapes at any size, and of each family the one with the least work that is no larger
// than bitsift.
field line_up(settings run) {
    using namespace boost::bloom;
    field all;
    all.emplace_back(new ours(run, BITSIFT_BLOCKED));
    if (run.rate > 1e-4) {
        enter<1, fast_multiblock32<8>>(all, "fast_multiblock32<8>", run);
        enter<1, fast_multiblock32<8>, 1>(all, "fast_multiblock32<8>", run);
        enter<1, fast_multiblock64<8>>(all, "fast_multiblock64<8>", run);
        enter<1, fast_multiblock64<8>, 1>(all, "fast_multiblock64<8>", run);
        enter<2, fast_multiblock32<4>, 1>(all, "fast_multiblock32<4>", run);
        enter<1, boost::bloom::block<uint64_t, 4>>(all, "block<uint64_t, 4>", run);
        enter<1, boost::bloom::block<uint64_t[8], 6>>(all, "block<uint64_t[8], 6>", run);
    } else {
        all.emplace_back(new ours(run, BITSIFT_TABLE));
        enter<1, fast_multiblock32<16>>(all, "fast_multiblock32<16>", run);
        enter<1, fast_multiblock64<16>>(all, "fast_multiblock64<16>", run);
        enter<1, fast_multiblock64<16>, 1>(all, "fast_multiblock64<16>", run);
        enter<2, fast_multiblock32<8>, 1>(all, "fast_multiblock32<8>", run);
        enter<2, fast_multiblock64<8>>(all, "fast_multiblock64<8>", run);
        enter<2, boost::bloom::block<uint64_t[8], 8>>(all, "block<uint64_t[8], 8>", run);
    }
    return all;
}

void time_slice(field &all, block &keys, work kind, uint64_t first, uint64_t count) {
    for (auto &each : all) {
        double spent = 0;
        for (uint64_t at = 0; at < count; at += block_keys) {
            keys.fill(first + at, std::min<uint64_t>(block_keys, count - at));
            double start = nanoseconds_now();
            kind == add ? each->insert(keys) : each->look_up(keys, kind);
            spent += nanoseconds_now() - start;
            each->found[kind] +=
                std::count(keys.answers.begin(), keys.answers.begin() + keys.count, 1);
        }
        each->asked[kind] += count;
        each->times[kind + (keys.is_batch ? 0 : 3)].push_back(spent / static_cast<double>(count));
    }
}

double median(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 4)
        return 2;
    settings run = {std::strcmp(argv[1], "ints") == 0, std::stoull(argv[2]), std::stod(argv[3])};
    field all = line_up(run);
    auto keys = std::make_unique<block>();
    uint64_t slice = std::min<uint64_t>(run.keys, slice_keys), slices = run.keys / slice;
    // A small filter is filled again and again; a large one once, every ninth slice key by key.
    uint64_t rounds = slices == 1 ? 3 * least_rounds : least_rounds;
    for (uint64_t i = 0; i < (slices == 1 ? 2 * rounds : slices); i++) {
        for (size_t j = 0; slices == 1 && j < all.size(); j++)
            all[j]->clear();
        keys->is_batch = i % (slices == 1 ? 2 : 9) != 1;
        time_slice(all, *keys, add, i % slices * slice, slice);
    }
    for (uint64_t i = 0; i < 2 * rounds; i++) {
        keys->is_batch = i % 2;
        time_slice(all, *keys, hit, i % slices * slice, slice);
        time_slice(all, *keys, miss, run.keys + i * slice, slice);
    }
    for (auto &each : all) {
        if (each->found[hit] != each->asked[hit])
            throw std::runtime_error(each->name + " lost a key");
        std::printf(
            "%s\t%.3f\t%.3g", each->name.c_str(), each->bits() / static_cast<double>(run.keys),
            static_cast<double>(each->found[miss]) / static_cast<double>(each->asked[miss]));
        for (const auto &times : each->times)
            std::printf("\t%.3f", median(times));
        std::printf("\n");
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "boost_bloom: %s\n", error.what());
    return 1;
}
