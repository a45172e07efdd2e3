// The Java side of the benchmarks: dedup CAPACITY RATE | classic KEYS | bitmaps VALUES

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

public final class Peers {
    private static final int BITS = 100_000_000;
    private static final int ROUNDS = 15; // the first few warm up the compiler
    private static final Map<String, List<Double>> times = new LinkedHashMap<>();
    private static final Map<String, Long> results = new LinkedHashMap<>();

    // As in support.h.
    static long scramble(long number) {
        long value = (number + 1) * 0xd1342543de82ef95L;
        value = (value ^ value >>> 32) * 0xaf251af3b0f025b5L;
        value = (value ^ value >>> 29) * 0xb564ef22ec7aece5L;
        return value ^ value >>> 32;
    }

    // On bytes, which spares Guava the decoding and encoding of strings.
    static void dedup(long capacity, double rate) throws IOException {
        BloomFilter<byte[]> filter = BloomFilter.create(Funnels.byteArrayFunnel(), capacity, rate);
        OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 17);
        byte[] buffer = new byte[1 << 17];
        int size = 0;
        for (int got; (got = System.in.read(buffer, size, buffer.length - size)) > 0; ) {
            int start = 0;
            size += got;
            for (int i = 0; i < size; i++) {
                if (buffer[i] != '\n') continue;
                if (filter.put(Arrays.copyOfRange(buffer, start, i))) out.write(buffer, start, i + 1 - start);
                start = i + 1;
            }
            size -= start;
            System.arraycopy(buffer, start, buffer, 0, size);
        }
        out.flush();
    }

    static void timeKeys(String name, long first, long count, LongPredicate work) {
        long yes = 0;
        long start = System.nanoTime();
        for (long i = 0; i < count; i++) yes += work.test(scramble(first + i)) ? 1 : 0;
        System.out.printf(Locale.ROOT, "%s\t%.2f\t%d%n", name, (System.nanoTime() - start) / (double) count, yes);
    }

    static void classic(long keys) {
        BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), keys, 0.01);
        timeKeys("add", 0, keys, filter::put);
        timeKeys("hit", 0, keys / 10, filter::mightContain);
        timeKeys("miss", keys, keys / 10, filter::mightContain);
    }

    static void time(String name, LongSupplier work) {
        long start = System.nanoTime();
        results.put(name, work.getAsLong());
        times.computeIfAbsent(name, key -> new ArrayList<>()).add((System.nanoTime() - start) / 1e6);
    }

    static BitSet fill(int[] values, int from, int to) {
        BitSet bits = new BitSet(BITS);
        for (int i = from; i < to; i++) bits.set(values[i]);
        return bits;
    }

    static long test(BitSet bits, int[] values, int from, int to) {
        long found = 0;
        for (int i = from; i < to; i++) found += bits.get(values[i]) ? 1 : 0;
        return found;
    }

    static long combine(BitSet a, BitSet b, String operation) {
        if (operation.equals("or")) a.or(b);
        else a.and(b);
        return a.cardinality();
    }

    static void bitmaps(int count) {
        int[] values = new int[2 * count];
        Arrays.setAll(values, i -> (int) ((scramble(i) >>> 1) % BITS));
        for (int round = 0; round < ROUNDS; round++) {
            BitSet[] a = new BitSet[1];
            time("set", () -> (a[0] = fill(values, 0, count)).size());
            results.put("set", (long) a[0].cardinality());
            BitSet b = fill(values, count, 2 * count);
            time("test", () -> test(a[0], values, count, 2 * count));
            for (String operation : List.of("and", "or")) {
                // BitSet can count a combination only by building it.
                time(operation + "-count", () -> combine((BitSet) a[0].clone(), b, operation));
                BitSet copy = (BitSet) a[0].clone();
                time(operation, () -> combine(copy, b, operation));
            }
        }
        times.forEach((name, all) -> {
            List<Double> warm = all.subList(ROUNDS / 2 + 1, ROUNDS);
            Collections.sort(warm);
            System.out.printf(Locale.ROOT, "%s\t%.4f\t%d%n", name, warm.get(warm.size() / 2), results.get(name));
        });
    }

    public static void main(String[] arguments) throws IOException {
        long count = Long.parseLong(arguments[1]);
        if (arguments[0].equals("dedup")) dedup(count, Double.parseDouble(arguments[2]));
        else if (arguments[0].equals("classic")) classic(count);
        else bitmaps((int) count);
    }
}
