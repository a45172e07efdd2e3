// bitsift.jar beside Guava in one JVM: JavaCalls strings|longs|longs-as-text KEYS RATE
// Prints a contender, a job and its nanoseconds for each key, once for every slice of keys.

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import bitsift.BloomFilter;
import bitsift.KeyKind;
import bitsift.Layout;
import bitsift.Options;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

public final class JavaCalls {
    private static final int SLICE = 50_000;
    private static final int MOST_TIMED_KEYS = 3_000_000;
    private static final int WARMING_KEYS = 400_000;
    private static final int ROUNDS_OF_THREADS = 15;
    private static final int KEYS_OF_A_THREAD = 500_000;
    private static final byte[] URL =
            "https://www.example.org/articles/2026/10/a-title/".getBytes(ISO_8859_1);

    /**
     * Keys of one type. Each method counts the calls that said yes. The loops are written out, so
     * that the compiler sees one kind of call in each, as in a user's program.
     */
    private interface Slice {
        long put(com.google.common.hash.BloomFilter<Object> filter);

        long put(BloomFilter filter);

        long putMany(BloomFilter filter);

        long find(com.google.common.hash.BloomFilter<Object> filter);

        long find(BloomFilter filter);

        long findMany(BloomFilter filter);
    }

    private record Strings(String[] keys) implements Slice {
        @Override
        public long put(com.google.common.hash.BloomFilter<Object> filter) {
            long yes = 0;
            for (String key : keys) yes += filter.put(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long put(BloomFilter filter) {
            long yes = 0;
            for (String key : keys) yes += filter.put(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long putMany(BloomFilter filter) {
            return count(filter.putMany(keys));
        }

        @Override
        public long find(com.google.common.hash.BloomFilter<Object> filter) {
            long yes = 0;
            for (String key : keys) yes += filter.mightContain(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long find(BloomFilter filter) {
            long yes = 0;
            for (String key : keys) yes += filter.mightContain(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long findMany(BloomFilter filter) {
            return count(filter.mightContainMany(keys));
        }
    }

    private record Longs(long[] keys) implements Slice {
        @Override
        public long put(com.google.common.hash.BloomFilter<Object> filter) {
            long yes = 0;
            for (long key : keys) yes += filter.put(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long put(BloomFilter filter) {
            long yes = 0;
            for (long key : keys) yes += filter.put(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long putMany(BloomFilter filter) {
            return count(filter.putMany(keys));
        }

        @Override
        public long find(com.google.common.hash.BloomFilter<Object> filter) {
            long yes = 0;
            for (long key : keys) yes += filter.mightContain(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long find(BloomFilter filter) {
            long yes = 0;
            for (long key : keys) yes += filter.mightContain(key) ? 1 : 0;
            return yes;
        }

        @Override
        public long findMany(BloomFilter filter) {
            return count(filter.mightContainMany(keys));
        }
    }

    private final boolean hasStrings;
    private final KeyKind kind;
    private final long capacity;
    private final double rate;
    private boolean isWarm;
    private com.google.common.hash.BloomFilter<Object> guava;
    private BloomFilter single;
    private BloomFilter batched;

    private JavaCalls(String type, long capacity, double rate) {
        hasStrings = type.equals("strings");
        kind = type.equals("longs") ? KeyKind.INT : KeyKind.TEXT;
        this.capacity = capacity;
        this.rate = rate;
    }

    private static long count(boolean[] answers) {
        long yes = 0;
        for (boolean answer : answers) yes += answer ? 1 : 0;
        return yes;
    }

    private static String urlOf(long number) {
        byte[] bytes = Arrays.copyOf(URL, 64);
        for (int i = URL.length; i < bytes.length; i++, number >>>= 5) {
            bytes[i] = (byte) Character.forDigit((int) (number & 31), 32);
        }
        return new String(bytes, ISO_8859_1);
    }

    private Slice slice(long first, int size) {
        long[] numbers = new long[size];
        Arrays.setAll(numbers, i -> Peers.scramble(first + i));
        return hasStrings
                ? new Strings(
                        Arrays.stream(numbers).mapToObj(JavaCalls::urlOf).toArray(String[]::new))
                : new Longs(numbers);
    }

    /** Guava's filter gets its bits from a classic one, as it would take minutes to set them. */
    @SuppressWarnings("unchecked")
    private void fill(long keys) throws IOException {
        Funnel<?> funnel = hasStrings ? Funnels.stringFunnel(UTF_8) : Funnels.longFunnel();
        Options options = new Options().capacity(capacity).errorRate(rate);
        single = BloomFilter.create(options.keys(kind));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        options = options.layout(Layout.CLASSIC).keys(hasStrings ? KeyKind.TEXT : KeyKind.INT);
        try (BloomFilter classic = BloomFilter.create(options)) {
            for (long first = 0; first < keys; first += SLICE) {
                Slice slice = slice(first, SLICE);
                slice.putMany(single);
                slice.putMany(classic);
            }
            classic.writeGuava(bytes, hasStrings ? bitsift.Funnel.UTF8 : bitsift.Funnel.LONG);
        }
        // A page's first write costs more than a key. In a copy, all pages are past that.
        batched = single.copy();
        single = single.copy();
        guava =
                com.google.common.hash.BloomFilter.readFrom(
                        new ByteArrayInputStream(bytes.toByteArray()), (Funnel<Object>) funnel);
    }

    private void time(String name, String job, long keys, boolean saysYes, LongSupplier work) {
        long start = System.nanoTime();
        long yes = work.getAsLong();
        double spent = (System.nanoTime() - start) / (double) keys;
        if ((saysYes ? keys - yes : yes) > (job.equals("hit") ? 0 : 2 * rate * keys + 9)) {
            throw new AssertionError(name + ", " + job + ": " + yes + " of " + keys);
        }
        if (isWarm) {
            System.out.printf(Locale.ROOT, "%s\t%s\t%.2f%n", name, job, spent);
        }
    }

    /** The timed keys lie around the middle, where the filter is as full as on average. */
    private void timePuts() throws IOException {
        long keys = Math.min(capacity, MOST_TIMED_KEYS);
        long start = (capacity - keys) / 2 / SLICE * SLICE;
        fill(start);
        for (long first = start; first < start + keys; first += SLICE) {
            Slice slice = slice(first, SLICE);
            time("Guava", "put", SLICE, true, () -> slice.put(guava));
            time("single", "put", SLICE, true, () -> slice.put(single));
            time("batch", "put", SLICE, true, () -> slice.putMany(batched));
        }
    }

    private void timeLookups(String job, long start) {
        boolean isHit = job.equals("hit");
        for (long done = 0; done < MOST_TIMED_KEYS; done += SLICE) {
            Slice slice = slice(start + done % capacity, SLICE);
            time("Guava", job, SLICE, isHit, () -> slice.find(guava));
            time("single", job, SLICE, isHit, () -> slice.find(single));
            time("batch", job, SLICE, isHit, () -> slice.findMany(batched));
        }
    }

    private static long together(LongSupplier one, LongSupplier other) {
        CompletableFuture<Long> second =
                CompletableFuture.supplyAsync(other::getAsLong, task -> new Thread(task).start());
        return one.getAsLong() + second.join();
    }

    private void timeThreads() {
        int keys = (int) Math.min(KEYS_OF_A_THREAD, capacity / 2);
        Slice one = slice(0, keys);
        Slice other = slice(keys, keys);
        for (int round = 0; round < ROUNDS_OF_THREADS; round++) {
            time("one thread", "hit", 2L * keys, true, () -> one.find(single) + other.find(single));
            time(
                    "two threads",
                    "hit",
                    2L * keys,
                    true,
                    () -> together(() -> one.find(single), () -> other.find(single)));
        }
        for (int round = 0; round < ROUNDS_OF_THREADS; round++) {
            time(
                    "two threads",
                    "repeat",
                    2L * keys,
                    false,
                    () -> together(() -> one.put(single), () -> other.put(single)));
            time(
                    "two of Guava's",
                    "repeat",
                    2L * keys,
                    false,
                    () -> together(() -> one.put(guava), () -> other.put(guava)));
        }
    }

    private void run() throws IOException {
        timePuts();
        fill(capacity);
        timeLookups("hit", 0);
        timeLookups("miss", capacity);
        timeThreads();
    }

    public static void main(String[] arguments) throws IOException {
        double rate = Double.parseDouble(arguments[2]);
        new JavaCalls(arguments[0], WARMING_KEYS, rate).run();
        JavaCalls calls = new JavaCalls(arguments[0], Long.parseLong(arguments[1]), rate);
        calls.isWarm = true;
        calls.run();
    }
}
