// The real Guava and BitSet, for the tests to compare with.
//   guava:  reads jobs of "FUNNEL N P FILE-TO-LOAD|- KEYS-TO-ADD KEYS-TO-ASK FILE-TO-WRITE"
//   bitset: runs the script that bitset_driver.c runs, and prints the same lines
//   print FILE: prints BitSet.valueOf of its bytes

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Scanner;
import java.util.function.Function;
import java.util.stream.Collectors;

public final class Oracle {
    // Latin-1 keeps each byte as it is.
    static List<byte[]> keysIn(String path) throws IOException {
        String[] lines = Files.readString(Path.of(path), StandardCharsets.ISO_8859_1).split("\n", -1);
        return Arrays.stream(lines, 0, lines.length - 1)
            .map(line -> line.getBytes(StandardCharsets.ISO_8859_1))
            .collect(Collectors.toList());
    }

    static <T> void runJob(Funnel<? super T> funnel, Function<byte[], T> parse, Scanner job) throws IOException {
        long capacity = job.nextLong();
        double rate = Double.parseDouble(job.next());
        String source = job.next();
        BloomFilter<T> filter;
        if (source.equals("-")) {
            filter = BloomFilter.create(funnel, capacity, rate);
        } else {
            try (InputStream in = new BufferedInputStream(new FileInputStream(source))) {
                filter = BloomFilter.readFrom(in, funnel);
            }
        }
        StringBuilder answers = new StringBuilder();
        for (byte[] key : keysIn(job.next())) filter.put(parse.apply(key));
        for (byte[] key : keysIn(job.next())) answers.append(filter.mightContain(parse.apply(key)) ? 1 : 0);
        try (OutputStream out = new BufferedOutputStream(new FileOutputStream(job.next()))) {
            filter.writeTo(out);
        }
        System.out.println(answers + " " + filter.expectedFpp() + " " + filter.approximateElementCount());
    }

    static void guava(Scanner jobs) throws IOException {
        Function<byte[], String> text = key -> new String(key, StandardCharsets.UTF_8);
        while (jobs.hasNext()) {
            String funnel = jobs.next();
            if (funnel.equals("utf8")) runJob(Funnels.stringFunnel(StandardCharsets.UTF_8), text, jobs);
            if (funnel.equals("chars")) runJob(Funnels.unencodedCharsFunnel(), text, jobs);
            if (funnel.equals("bytes")) runJob(Funnels.byteArrayFunnel(), key -> key, jobs);
            if (funnel.equals("int")) runJob(Funnels.integerFunnel(), text.andThen(Integer::valueOf), jobs);
            if (funnel.equals("long")) runJob(Funnels.longFunnel(), text.andThen(Long::valueOf), jobs);
        }
    }

    static void combine(BitSet bits, int operation, BitSet other) {
        if (operation == 0) bits.or(other);
        if (operation == 1) bits.and(other);
        if (operation == 2) bits.xor(other);
        if (operation == 3) bits.andNot(other);
    }

    static long edit(String name, BitSet[] sets, int target, BitSet other, int from, int to) {
        BitSet bits = sets[target];
        switch (name) {
            case "set": bits.set(from); break;
            case "clear": bits.clear(from); break;
            case "flip": bits.flip(from); break;
            case "set-range": bits.set(from, to); break;
            case "clear-range": bits.clear(from, to); break;
            case "flip-range": bits.flip(from, to); break;
            case "clear-all": bits.clear(); break;
            case "slice": sets[target] = other.get(from, to); break;
            case "copy": sets[target] = (BitSet) other.clone(); break;
            case "bytes": sets[target] = BitSet.valueOf(other.toByteArray()); return other.toByteArray().length;
            case "words": sets[target] = BitSet.valueOf(other.toLongArray()); return other.toLongArray().length;
            case "combine": combine(bits, from % 4, other); return bits.cardinality();
            case "batch":
                long fresh = 0;
                for (int i = 0; i < 100; i++) {
                    fresh = fresh * 3 + (bits.get(from + i * i % 97 * 911) ? 0 : 1);
                    bits.set(from + i * i % 97 * 911);
                }
                return fresh;
            default: throw new IllegalArgumentException(name);
        }
        return 0;
    }

    static void bitset(Scanner script) {
        BitSet[] sets = {new BitSet(), new BitSet(), new BitSet()};
        StringBuilder out = new StringBuilder();
        while (script.hasNext()) {
            String name = script.next();
            int target = script.nextInt(), second = script.nextInt();
            int from = script.nextInt(), to = script.nextInt(), at = script.nextInt();
            long result = edit(name, sets, target, sets[second], from, to);
            BitSet bits = sets[target], other = sets[second], combined = (BitSet) bits.clone();
            combine(combined, at % 4, other);
            long[] facts = {
                result, bits.get(at) ? 1 : 0, bits.nextSetBit(at), bits.nextClearBit(at),
                bits.previousSetBit(at), bits.previousClearBit(at), bits.length(), bits.cardinality(),
                bits.get(0, at).cardinality(), bits.stream().skip(at % 5000).findFirst().orElse(-1),
                bits.hashCode(), bits.equals(other) ? 1 : 0, bits.intersects(other) ? 1 : 0,
                combined.cardinality(), bits.stream().filter(i -> i >= at).limit(20).asLongStream().sum(),
            };
            for (long fact : facts) out.append(fact).append(' ');
            out.append(bits.get(at, at + 70)).append('\n');
        }
        System.out.print(out);
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments[0].equals("guava")) guava(new Scanner(System.in));
        else if (arguments[0].equals("bitset")) bitset(new Scanner(System.in));
        else System.out.print(BitSet.valueOf(Files.readAllBytes(Path.of(arguments[1]))));
    }
}
