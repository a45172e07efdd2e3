package bitsift;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/**
 * Keeps lookups of missing keys away from a database, by a filter of the keys that it has.
 *
 * <p>The guard never denies a row that the database has, provided that every insert goes through
 * {@link #adding}. So it serves the threads of one process. In any doubt it asks the database. A
 * false positive reaches the database once, and is then remembered as a miss.
 *
 * <p>A key is a string, a byte array, a Long, an Integer or a UUID, or else anything that the
 * guard's key function turns into one of those.
 *
 * @param <K> the type of a key
 * @param <V> the type of a row
 */
public final class Guard<K, V> implements AutoCloseable {
    /**
     * How the lookups have ended since the guard was made.
     *
     * @param blocked denied by the filter
     * @param remembered denied as a known false positive
     * @param leaked reached the database, and were missing
     * @param found reached the database, and were there
     * @param unchecked those of the last two for which the filter could not be trusted
     */
    public record Counts(long blocked, long remembered, long leaked, long found, long unchecked) {}

    /** Keys that are on their way into the database. */
    public interface Insert extends AutoCloseable {
        /** Says that the database has committed or rolled back. The keys stay either way. */
        @Override
        void close();
    }

    private static final int MOST_MISSES = 100_000;
    private static final int KEYS_AT_A_TIME = 10_000;
    private static final int KEYS_IN_A_COMMIT = 1_000_000; // each may rewrite the file
    private static final List<Class<?>> KEY_TYPES =
            List.of(String.class, byte[].class, Long.class, Integer.class, UUID.class);

    private final BloomFilter filter;
    private final Function<? super K, ? extends V> load;
    private final Function<? super K, ?> keyFunction;
    private final Gate gate;
    private final Cleaner.Cleanable cleanable;

    /**
     * Makes a guard on a filter that has all the database's keys already.
     *
     * @param filter a filter with neither a window nor a comparison of texts
     * @param load gives a key's row from the database, or null if that lacks the key
     * @throws IllegalArgumentException if the filter is empty, as it would deny every row
     */
    public Guard(BloomFilter filter, Function<? super K, ? extends V> load) {
        this(load, key -> key, requireKeys(filter));
    }

    /**
     * Makes a guard, and fills its filter as {@link #rebuild} does.
     *
     * @param filter a filter with neither a window nor a comparison of texts
     * @param load gives a key's row from the database, or null if that lacks the key
     * @param allKeys reads all keys from the database
     */
    public Guard(
            BloomFilter filter,
            Function<? super K, ? extends V> load,
            Supplier<? extends Iterable<? extends K>> allKeys) {
        this(filter, load, allKeys, key -> key);
    }

    /**
     * The same for a database that takes several spellings for one key, or for other keys.
     *
     * @param filter a filter with neither a window nor a comparison of texts
     * @param load gives a key's row from the database, or null if that lacks the key
     * @param allKeys reads all keys from the database
     * @param keyFunction gives one form to all the keys that the database takes for equal
     */
    public Guard(
            BloomFilter filter,
            Function<? super K, ? extends V> load,
            Supplier<? extends Iterable<? extends K>> allKeys,
            Function<? super K, ?> keyFunction) {
        this(load, keyFunction, filter);
        rebuild(allKeys);
    }

    private Guard(
            Function<? super K, ? extends V> load,
            Function<? super K, ?> keyFunction,
            BloomFilter filter) {
        this.filter = filter;
        this.load = Objects.requireNonNull(load);
        this.keyFunction = Objects.requireNonNull(keyFunction);
        gate = new Gate(filter.handle, MOST_MISSES);
        cleanable = Allocation.CLEANER.register(this, gate::close);
    }

    private static BloomFilter requireKeys(BloomFilter filter) {
        if (filter.info().get("count").equals(0L)) {
            throw new IllegalArgumentException(
                    "the filter is empty, and would deny every row; give the guard allKeys");
        }
        return filter;
    }

    /**
     * Looks a key up. No lock is held while the database is asked.
     *
     * @param key the key
     * @return its row, or null
     */
    public V get(K key) {
        byte[] bytes = filterKey(key);
        byte[] spelling = spellingOf(key);
        long[] ticket = new long[Calls.TICKET_LONGS];
        if (call(guard -> Status.check(Calls.beginLookup(guard, bytes, spelling, ticket))) == 0) {
            return null;
        }
        V row = load.apply(key);
        byte[] missed = spelling == null ? bytes : spelling;
        call(guard -> Calls.endLookup(guard, missed, ticket, row != null));
        return row;
    }

    /**
     * Adds a key before the database commits it. Put the commit in a {@code try} block with the
     * result as its resource. If this throws, do not commit.
     *
     * @param key the key
     * @return the insert, which must be closed
     */
    public Insert adding(K key) {
        return addingAll(Collections.singletonList(key));
    }

    /**
     * As {@link #adding}, for several keys.
     *
     * @param keys the keys
     * @return the insert, which must be closed
     */
    public Insert addingAll(Collection<? extends K> keys) {
        return beginInsert(keys.stream().map(this::filterKey).toArray(byte[][]::new));
    }

    private Insert beginInsert(byte[][] keys) {
        int[] ends = new int[keys.length];
        byte[] text = Keys.join(keys, ends);
        long insert = call(guard -> Calls.beginInsert(guard, text, ends));
        if (insert < 0) {
            throw failure(Calls.ADD, (int) insert, keys.length == 1 ? keys[0] : "one of the keys");
        }
        AtomicBoolean isEnded = new AtomicBoolean();
        return () -> {
            if (!isEnded.getAndSet(true)) {
                gate.tidy(guard -> Calls.endInsert(guard, insert));
            }
            Reference.reachabilityFence(this);
        };
    }

    /**
     * Takes a key out of a filter with {@link Layout#TABLE}, as soon as the database has committed
     * its deletion. In the first minute after a rebuild it leaves the key.
     *
     * @param key the key
     * @return whether the filter had it
     */
    public boolean remove(K key) {
        byte[] bytes = filterKey(key);
        int status = (int) call(guard -> Calls.removeGuarded(guard, bytes));
        if (status < 0) {
            throw failure(Calls.REMOVE, status, bytes);
        }
        return status != 0;
    }

    /**
     * Fills the filter anew while lookups and inserts go on, and so sheds deleted keys. A filter in
     * a file only gains keys.
     *
     * @param allKeys reads all keys from the database; it is called once, at the right moment
     * @throws IllegalStateException if anything but a guard changed the filter meanwhile
     */
    public void rebuild(Supplier<? extends Iterable<? extends K>> allKeys) {
        Objects.requireNonNull(allKeys);
        Gate.Rebuild rebuild = gate.beginRebuild();
        try {
            if (filter.handle.file != null) {
                readKeys(allKeys, KEYS_IN_A_COMMIT, keys -> beginInsert(keys).close());
                rebuild.finish(filter.handle);
                return;
            }
            try (BloomFilter draft = filter.copy()) {
                draft.clear();
                readKeys(allKeys, KEYS_AT_A_TIME, draft::putMany);
                rebuild.finish(draft.handle);
            }
        } finally {
            rebuild.giveUp();
            Reference.reachabilityFence(this);
        }
    }

    private void readKeys(
            Supplier<? extends Iterable<? extends K>> allKeys, int most, Consumer<byte[][]> add) {
        List<byte[]> keys = new ArrayList<>();
        for (K key : allKeys.get()) {
            keys.add(filterKey(key));
            if (keys.size() == most) {
                add.accept(keys.toArray(byte[][]::new));
                keys.clear();
            }
        }
        add.accept(keys.toArray(byte[][]::new));
    }

    /** Forgets all misses, as after an insert that did not go through a guard. */
    public void forget() {
        call(Calls::forget);
    }

    /**
     * Counts the lookups.
     *
     * @return the counts
     */
    public Counts counts() {
        long[] counts = new long[5];
        if (call(guard -> Calls.describeGuard(guard, counts)) == Calls.NO_STACK) {
            throw Status.failure(Calls.NO_STACK, null);
        }
        return new Counts(counts[0], counts[1], counts[2], counts[3], counts[4]);
    }

    /**
     * Tells whether the guard trusts its filter, which it does not while its file is damaged.
     *
     * @return false if all lookups go to the database
     */
    public boolean isWhole() {
        return call(guard -> Calls.describeGuard(guard, new long[5])) == 0;
    }

    /** Frees the guard, but not its filter. A second call does nothing. */
    @Override
    public void close() {
        cleanable.clean();
    }

    private long call(LongUnaryOperator work) {
        try {
            return gate.call(work);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private RuntimeException failure(int action, int status, Object key) {
        return Keys.failure(filter.handle, action, status, key);
    }

    private byte[] filterKey(K key) {
        Object form = keyFunction.apply(Objects.requireNonNull(key, "a key is null"));
        if (!KEY_TYPES.contains(form.getClass())) {
            throw new IllegalArgumentException(
                    "a " + form.getClass().getName() + " is no key; give the guard a key function");
        }
        return Keys.bytesOf(filter.handle, form);
    }

    /**
     * What a miss is remembered by, or null if nothing says which keys are the same. It includes
     * the type, as 7 and "7" are one key to the filter, but a database may have only one of them.
     */
    private byte[] spellingOf(K key) {
        int type = KEY_TYPES.indexOf(key.getClass());
        if (type < 0) {
            return null;
        }
        byte[] bytes = key instanceof byte[] given ? given : Keys.encode(key.toString());
        byte[] spelling = Arrays.copyOf(bytes, bytes.length + 1);
        spelling[bytes.length] = (byte) type;
        return spelling;
    }
}
