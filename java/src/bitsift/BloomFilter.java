package bitsift;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collector;

/**
 * A set that never denies a key that it was given, and takes any other for one of those at an error
 * rate that you choose. Past its capacity it grows, and keeps that rate.
 *
 * <p>Its methods have the names of Guava's, but it needs no funnel. A key is a string, a byte array
 * or a long. A string is the same key as its bytes in UTF-8, and a long as its decimal text, here
 * as in the {@code bitsift} command and in Python. {@link BaseSet} has the rules for threads,
 * closing, files and errors.
 */
public final class BloomFilter extends BaseSet implements Predicate<String> {
    private static final long serialVersionUID = 1;

    BloomFilter(Handle handle) {
        super(handle);
    }

    // Making

    /**
     * Makes a filter whose error rate is one in a billion, where Guava's default is 3%.
     *
     * @param expectedInsertions the number of distinct keys, or 0 if that is unknown
     * @return the empty filter
     */
    public static BloomFilter create(long expectedInsertions) {
        return create(expecting(expectedInsertions));
    }

    /**
     * Makes a filter of the least size for these keys at this error rate.
     *
     * @param expectedInsertions the number of distinct keys, or 0 if that is unknown
     * @param fpp the chance of a false positive, above 0 and below 1
     * @return the empty filter
     */
    public static BloomFilter create(long expectedInsertions, double fpp) {
        return create(expecting(expectedInsertions).errorRate(fpp));
    }

    private static Options expecting(long keys) {
        return keys == 0 ? new Options() : new Options().capacity(keys);
    }

    /**
     * Makes a filter in memory.
     *
     * @param options its size, key kind, window and the like
     * @return the empty filter
     */
    public static BloomFilter create(Options options) {
        options.requireChosenRate();
        Allocation.collectIfDue();
        return new BloomFilter(Handle.inMemory(options.explain(Calls.create(options.pairs))));
    }

    /**
     * Opens a saved filter for reading.
     *
     * @param file the filter's file
     * @return the filter
     * @throws IOException if the file cannot be read, or is no sound set
     */
    public static BloomFilter open(Path file) throws IOException {
        return open(file, Mode.READ);
    }

    /**
     * Opens a saved filter.
     *
     * @param file the filter's file
     * @param mode whether to write, and whether to make a missing file
     * @return the filter
     * @throws IOException if the file cannot be opened, or is no sound set
     */
    public static BloomFilter open(Path file, Mode mode) throws IOException {
        return open(file, mode, new Options());
    }

    /**
     * Opens a saved filter. That keeps its own options, so one that contradicts it is an error.
     *
     * @param file the filter's file
     * @param mode whether to write, and whether to make a missing file
     * @param options those of a new filter
     * @return the filter
     * @throws IOException if the file cannot be opened, or is no sound set
     */
    public static BloomFilter open(Path file, Mode mode, Options options) throws IOException {
        if (mode == Mode.CREATE) {
            options.requireChosenRate();
        }
        Handle handle = require(false, Storage.open(file, mode, options));
        String option = handle.fetch(set -> Calls.contradiction(set, options.pairs));
        if (option == null) {
            return new BloomFilter(handle);
        }
        Map<String, Object> info = handle.fetch(Fields::describe);
        handle.close();
        Object saved = info.get(option.equals("capacity") ? "initial_capacity" : option);
        throw new IllegalArgumentException(
                String.format(
                        "the option %s contradicts %s%s; leave it out, or make a new set",
                        option, Status.quoted(file), saved == null ? "" : ", which has " + saved));
    }

    /**
     * Reads what {@link #writeTo} wrote, or a saved set, and nothing past its end.
     *
     * @param in where to read
     * @return a filter in memory
     * @throws IOException if the stream fails, or has no sound set
     */
    public static BloomFilter readFrom(InputStream in) throws IOException {
        PushbackInputStream stream = new PushbackInputStream(Objects.requireNonNull(in));
        if (startsAsGuavas(stream)) {
            throw new DamagedException(
                    "not a bitsift set; if Guava wrote it, give readFrom the filter's Funnel");
        }
        return readOwn(stream, new Options());
    }

    /**
     * Reads what Guava's {@code writeTo} wrote, or else as {@link #readFrom(InputStream)}. So a
     * program can go on reading the file that it writes.
     *
     * <p>The filter gives Guava's answers. It is full at twice the rate that its hashes are best
     * for, or at once if it is past that, and then grows.
     *
     * @param in where to read
     * @param funnel the one that Guava's filter had, which its bytes do not say
     * @return a filter in memory
     * @throws IOException if the stream fails, or has no sound filter
     */
    public static BloomFilter readFrom(InputStream in, Funnel funnel) throws IOException {
        return readFrom(in, funnel, new Options());
    }

    /**
     * As {@link #readFrom(InputStream, Funnel)}, with options for a filter of Guava's.
     *
     * @param in where to read
     * @param funnel the one that Guava's filter had
     * @param options a capacity or else an error rate at which it is full, and whether it then
     *     grows or overfills
     * @return a filter in memory
     * @throws IOException if the stream fails, or has no sound filter
     */
    public static BloomFilter readFrom(InputStream in, Funnel funnel, Options options)
            throws IOException {
        Options guavas = options.funnel(funnel);
        PushbackInputStream stream = new PushbackInputStream(Objects.requireNonNull(in));
        if (!startsAsGuavas(stream)) {
            return readOwn(stream, options.ofHandle());
        }
        try {
            return new BloomFilter(Storage.read("guava", stream, guavas));
        } catch (IllegalArgumentException refusal) {
            throw new IllegalArgumentException(
                    "the options do not suit a filter of Guava's, which takes a capacity or an"
                            + " error rate but not both",
                    refusal);
        }
    }

    /** Guava's first byte is the number of its hashing strategy. */
    private static boolean startsAsGuavas(PushbackInputStream stream) throws IOException {
        int first = stream.read();
        if (first >= 0) {
            stream.unread(first);
        }
        return first == 0 || first == 1;
    }

    private static BloomFilter readOwn(InputStream in, Options options) throws IOException {
        return new BloomFilter(require(false, Storage.read(Storage.OWN_FORMAT, in, options)));
    }

    /**
     * Collects a stream, which may be parallel, into a new filter.
     *
     * @param expectedInsertions the number of distinct keys, or 0 if that is unknown
     * @param fpp the chance of a false positive
     * @return the collector
     */
    public static Collector<CharSequence, ?, BloomFilter> toBloomFilter(
            long expectedInsertions, double fpp) {
        Options options = expecting(expectedInsertions).errorRate(fpp);
        return Collector.of(
                () -> create(options),
                BloomFilter::put,
                (one, other) -> {
                    one.putAll(other);
                    other.close();
                    return one;
                },
                Collector.Characteristics.CONCURRENT,
                Collector.Characteristics.UNORDERED);
    }

    /**
     * Copies the filter.
     *
     * @return a filter in memory with the same options, keys and allowlist
     */
    public BloomFilter copy() {
        return new BloomFilter(copyOfHandle());
    }

    /**
     * Writes what Guava's {@code readFrom} reads. The filter must have {@link Layout#CLASSIC}, as
     * one that Guava wrote has, and must not have grown.
     *
     * @param out where to write; it is neither flushed nor closed
     * @param funnel the one that Guava will be given, which must be this filter's
     * @throws IOException if the stream fails
     */
    public void writeGuava(OutputStream out, Funnel funnel) throws IOException {
        String theirs = funnel.name().toLowerCase(Locale.ROOT);
        Object ours = info().get("funnel");
        boolean areBytes = handle.traits().isGuavas() && List.of("utf8", "bytes").contains(theirs);
        if (!ours.equals("auto") && !ours.equals(theirs) && !areBytes) {
            throw new IllegalArgumentException(
                    "the filter has the funnel "
                            + ours
                            + ", so with "
                            + theirs
                            + " Guava would deny its keys");
        }
        Storage.write(handle, "guava", out);
    }

    // One key

    /**
     * Adds a key, and takes it off the allowlist.
     *
     * @param key the key
     * @return whether it was new, so that a lookup would have denied it
     */
    public boolean put(CharSequence key) {
        return Keys.apply(handle, Calls.ADD, key);
    }

    /**
     * As {@link #put(CharSequence)}, for bytes.
     *
     * @param key the key
     * @return whether it was new, so that a lookup would have denied it
     */
    public boolean put(byte[] key) {
        return Keys.apply(handle, Calls.ADD, key);
    }

    /**
     * As {@link #put(CharSequence)}, for a long.
     *
     * @param key the key
     * @return whether it was new, so that a lookup would have denied it
     */
    public boolean put(long key) {
        return Keys.apply(handle, Calls.ADD, key);
    }

    /**
     * As {@code put}, but with {@link Layout#TABLE} it counts no further copy of a key.
     *
     * @param key the key
     * @return whether it was new
     */
    public boolean putIfNew(CharSequence key) {
        return Keys.apply(handle, Calls.ADD_IF_NEW, key);
    }

    /**
     * As {@link #putIfNew(CharSequence)}, for bytes.
     *
     * @param key the key
     * @return whether it was new
     */
    public boolean putIfNew(byte[] key) {
        return Keys.apply(handle, Calls.ADD_IF_NEW, key);
    }

    /**
     * As {@link #putIfNew(CharSequence)}, for a long.
     *
     * @param key the key
     * @return whether it was new
     */
    public boolean putIfNew(long key) {
        return Keys.apply(handle, Calls.ADD_IF_NEW, key);
    }

    /**
     * Looks a key up. Text that is not of the filter's key kind is absent.
     *
     * @param key the key
     * @return whether it was added, or is a false positive
     */
    public boolean mightContain(CharSequence key) {
        return Keys.apply(handle, Calls.LOOK_UP, key);
    }

    /**
     * As {@link #mightContain(CharSequence)}, for bytes.
     *
     * @param key the key
     * @return whether it was added, or is a false positive
     */
    public boolean mightContain(byte[] key) {
        return Keys.apply(handle, Calls.LOOK_UP, key);
    }

    /**
     * As {@link #mightContain(CharSequence)}, for a long.
     *
     * @param key the key
     * @return whether it was added, or is a false positive
     */
    public boolean mightContain(long key) {
        return Keys.apply(handle, Calls.LOOK_UP, key);
    }

    /**
     * As {@link #mightContain(CharSequence)}.
     *
     * @param key the key
     * @return whether it was added, or is a false positive
     */
    @Override
    public boolean test(String key) {
        return mightContain(key);
    }

    /**
     * Undoes one {@code put} in a filter with {@link Layout#TABLE}. Remove only keys that were
     * added, as another may take one of them out.
     *
     * @param key the key
     * @return whether it was there
     */
    public boolean remove(CharSequence key) {
        return Keys.apply(handle, Calls.REMOVE, key);
    }

    /**
     * As {@link #remove(CharSequence)}, for bytes.
     *
     * @param key the key
     * @return whether it was there
     */
    public boolean remove(byte[] key) {
        return Keys.apply(handle, Calls.REMOVE, key);
    }

    /**
     * As {@link #remove(CharSequence)}, for a long.
     *
     * @param key the key
     * @return whether it was there
     */
    public boolean remove(long key) {
        return Keys.apply(handle, Calls.REMOVE, key);
    }

    /**
     * Puts a key on the allowlist, so that it is absent until it is added again. That corrects a
     * false positive.
     *
     * @param key the key
     * @return whether the allowlist changed
     */
    public boolean allow(CharSequence key) {
        return Keys.apply(handle, Calls.ALLOW, key);
    }

    /**
     * As {@link #allow(CharSequence)}, for bytes.
     *
     * @param key the key
     * @return whether the allowlist changed
     */
    public boolean allow(byte[] key) {
        return Keys.apply(handle, Calls.ALLOW, key);
    }

    /**
     * As {@link #allow(CharSequence)}, for a long.
     *
     * @param key the key
     * @return whether the allowlist changed
     */
    public boolean allow(long key) {
        return Keys.apply(handle, Calls.ALLOW, key);
    }

    /**
     * Takes a key off the allowlist, without adding it.
     *
     * @param key the key
     * @return whether it was there
     */
    public boolean unallow(CharSequence key) {
        return Keys.apply(handle, Calls.UNALLOW, key);
    }

    /**
     * As {@link #unallow(CharSequence)}, for bytes.
     *
     * @param key the key
     * @return whether it was there
     */
    public boolean unallow(byte[] key) {
        return Keys.apply(handle, Calls.UNALLOW, key);
    }

    /**
     * As {@link #unallow(CharSequence)}, for a long.
     *
     * @param key the key
     * @return whether it was there
     */
    public boolean unallow(long key) {
        return Keys.apply(handle, Calls.UNALLOW, key);
    }

    /**
     * Lists the allowlist.
     *
     * @return its keys, in their normal form
     */
    public List<byte[]> allowed() {
        List<byte[]> keys = new ArrayList<>();
        Status.check(handle.read(set -> Calls.listAllowed(set, keys)), handle.file);
        return keys;
    }

    /**
     * Adds a text to a filter with {@link Options#paragraphs}.
     *
     * @param text the text
     * @return the text without the paragraphs that were seen before, or null if nothing is left
     */
    public String cutRepeats(String text) {
        byte[] bytes = Keys.bytesOf(handle, text);
        long result = handle.change(set -> Calls.cutRepeats(set, bytes));
        if (result == Status.UNSUPPORTED) {
            throw new UnsupportedOperationException("cutRepeats needs the option paragraphs");
        }
        int size = (int) Status.check(result, handle.file) - 1;
        return size < 0 ? null : Keys.decode(bytes, size);
    }

    // Many keys

    /**
     * As {@code put} for each key in turn, but several times faster. If one is null or not of the
     * filter's key kind, none is added. Other threads' calls may come between the keys.
     *
     * @param keys the keys
     * @return for each key, whether it was new
     */
    public boolean[] putMany(CharSequence[] keys) {
        return Batch.apply(handle, Calls.ADD, keys);
    }

    /**
     * As {@link #putMany(CharSequence[])}, for a collection, in its order.
     *
     * @param keys the keys
     * @return for each key, whether it was new
     */
    public boolean[] putMany(Collection<? extends CharSequence> keys) {
        return Batch.apply(handle, Calls.ADD, keys.toArray(new CharSequence[0]));
    }

    /**
     * As {@link #putMany(CharSequence[])}, for byte arrays.
     *
     * @param keys the keys
     * @return for each key, whether it was new
     */
    public boolean[] putMany(byte[][] keys) {
        return Batch.apply(handle, Calls.ADD, keys);
    }

    /**
     * As {@link #putMany(CharSequence[])}, for longs.
     *
     * @param keys the keys
     * @return for each key, whether it was new
     */
    public boolean[] putMany(long[] keys) {
        return Batch.apply(handle, Calls.ADD, keys);
    }

    /**
     * As {@code mightContain} for each key, but several times faster.
     *
     * @param keys the keys
     * @return for each key, whether it was added, or is a false positive
     */
    public boolean[] mightContainMany(CharSequence[] keys) {
        return Batch.apply(handle, Calls.LOOK_UP, keys);
    }

    /**
     * As {@link #mightContainMany(CharSequence[])}, for a collection, in its order.
     *
     * @param keys the keys
     * @return for each key, whether it was added, or is a false positive
     */
    public boolean[] mightContainMany(Collection<? extends CharSequence> keys) {
        return Batch.apply(handle, Calls.LOOK_UP, keys.toArray(new CharSequence[0]));
    }

    /**
     * As {@link #mightContainMany(CharSequence[])}, for byte arrays.
     *
     * @param keys the keys
     * @return for each key, whether it was added, or is a false positive
     */
    public boolean[] mightContainMany(byte[][] keys) {
        return Batch.apply(handle, Calls.LOOK_UP, keys);
    }

    /**
     * As {@link #mightContainMany(CharSequence[])}, for longs.
     *
     * @param keys the keys
     * @return for each key, whether it was added, or is a false positive
     */
    public boolean[] mightContainMany(long[] keys) {
        return Batch.apply(handle, Calls.LOOK_UP, keys);
    }

    // The whole filter

    /**
     * Makes this filter the union of both.
     *
     * @param that a filter for which {@link #isCompatible} holds
     * @throws IllegalArgumentException if the two differ in kind, or are the same object
     * @throws FullException if the union would break the error rate
     */
    public void putAll(BloomFilter that) {
        if (Objects.requireNonNull(that) == this) {
            throw new IllegalArgumentException("a filter cannot be combined with itself");
        }
        handle.changeWith(
                that.handle,
                (ours, theirs) -> {
                    int status = Calls.merge(ours, theirs);
                    boolean isRefused = status == Status.MISMATCH || status == Status.FULL;
                    String obstacle = isRefused ? Calls.mergeObstacle(ours, theirs) : null;
                    if (obstacle != null) {
                        throw Status.failureWithText(status, obstacle);
                    }
                    return Status.check(status, handle.file);
                });
    }

    /**
     * Tells whether {@link #putAll} would take the other filter. Unlike Guava's, filters that grow
     * may differ in size.
     *
     * @param that the other filter
     * @return whether it would
     */
    public boolean isCompatible(BloomFilter that) {
        return handle.readWith(that.handle, (a, b) -> Calls.mergeObstacle(a, b) == null ? 1 : 0)
                        != 0
                && that != this;
    }

    /**
     * Measures the error rate. Unlike Guava's method, it reads the whole filter.
     *
     * @return the chance at present that a key that was never added is found
     */
    public double expectedFpp() {
        return Double.longBitsToDouble(Status.check(handle.read(Calls::measureRate), handle.file));
    }

    /**
     * Estimates the number of distinct keys.
     *
     * @return the estimate; with {@link Layout#TABLE} it counts each copy
     */
    public long approximateElementCount() {
        return Status.check(handle.read(Calls::count), handle.file);
    }

    /**
     * Makes a window go by this clock, such as the time of the event at hand, and not the system's.
     *
     * @param clock the clock, which each call then reads
     */
    public void useClock(InstantSource clock) {
        handle.clock = Objects.requireNonNull(clock);
    }

    /**
     * Tells whether the other is a filter for which {@link #writeTo} gives the same bytes.
     *
     * @param other any object
     * @return whether it is
     */
    @Override
    public boolean equals(Object other) {
        return other == this
                || other instanceof BloomFilter that
                        && Status.check(handle.readWith(that.handle, Calls::saveAlike)) != 0;
    }

    /**
     * Gives a hash code of the filter's options, which its keys do not change.
     *
     * @return the code
     */
    @Override
    public int hashCode() {
        Map<String, Object> info = info();
        return Objects.hash(info.get("structure"), info.get("keys"), info.get("initial_capacity"));
    }
}
