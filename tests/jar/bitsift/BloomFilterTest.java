package bitsift;

import static bitsift.Support.bytesOf;
import static bitsift.Support.countTrue;
import static bitsift.Support.numbered;
import static bitsift.Support.oddStrings;
import static bitsift.Support.refused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;

public final class BloomFilterTest {
    private static final String TEXT =
            IntStream.range(0, 200).mapToObj(i -> "word" + i).collect(Collectors.joining(" "));

    @Test
    public void stringsAreOneKeyExactlyIfTheyAreEqual() {
        String[] keys = oddStrings(new Random(1), 5000);
        Set<String> model = new HashSet<>();
        BloomFilter single = BloomFilter.create(10);
        BloomFilter batched = BloomFilter.create(10);
        boolean[] answers = batched.putMany(keys);
        for (int i = 0; i < keys.length; i++) {
            assertEquals(model.contains(keys[i]), single.mightContain(keys[i]));
            assertEquals(model.add(keys[i]), answers[i]);
            assertEquals(answers[i], single.put(new StringBuilder(keys[i])));
        }
        assertEquals(single, batched);
        assertEquals(keys.length, countTrue(single.mightContainMany(Arrays.asList(keys))));
    }

    @Test
    public void aStringIsItsUtf8AndALongItsDigits() {
        String[] texts =
                Stream.of(oddStrings(new Random(2), 3000))
                        .filter(text -> UTF_8.newEncoder().canEncode(text))
                        .toArray(String[]::new);
        byte[][] bytes = Stream.of(texts).map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
        BloomFilter ofTexts = BloomFilter.create(0);
        BloomFilter ofBytes = BloomFilter.create(0);
        assertArrayEquals(ofTexts.putMany(texts), ofBytes.putMany(bytes));
        assertEquals(ofTexts, ofBytes);
        assertTrue(Stream.of(bytes).allMatch(ofTexts::mightContain));

        Random random = new Random(3);
        long[] longs = random.longs(3000).map(n -> n >> random.nextInt(64)).distinct().toArray();
        String[] digits = Arrays.stream(longs).mapToObj(Long::toString).toArray(String[]::new);
        for (KeyKind kind : List.of(KeyKind.TEXT, KeyKind.INT)) {
            BloomFilter filter = BloomFilter.create(new Options().keys(kind));
            assertEquals(0, countTrue(filter.mightContainMany(longs)));
            assertEquals(longs.length, countTrue(filter.putMany(longs)));
            assertEquals(0, countTrue(filter.putMany(digits)));
            assertTrue(Arrays.stream(longs).allMatch(filter::mightContain));
            assertTrue(filter.put(Long.MIN_VALUE) && !filter.put("-9223372036854775808"));
        }
    }

    @Test
    public void itKeepsItsRateFarPastItsCapacity() {
        BloomFilter filter = BloomFilter.create(1000, 0.01);
        filter.putMany(numbered(0, 200_000));
        assertEquals(200_000, countTrue(filter.mightContainMany(numbered(0, 200_000))));
        double counted = countTrue(filter.mightContainMany(numbered(-300_000, 0))) / 300_000.0;
        assertEquals(counted, filter.expectedFpp(), 0.001);
        assertTrue(filter.expectedFpp() <= 0.01);
        assertEquals(200_000, filter.approximateElementCount(), 2000);
    }

    @Test
    public void aFullBatchTellsHowFarItCame() {
        BloomFilter filter = BloomFilter.create(new Options().capacity(1500).grow(false));
        FullException full =
                refused(FullException.class, "full", () -> filter.putMany(numbered(0, 2000)));
        assertEquals(1500, full.answers().length);
        assertEquals(1500, countTrue(full.answers()));
        assertThrows(FullException.class, () -> filter.put("more"));
        Options overfilling = new Options().capacity(10).errorRate(0.01).grow(false).overfill(true);
        assertEquals(2000, BloomFilter.create(overfilling).putMany(numbered(0, 2000)).length);
    }

    @Test
    public void aBatchWithABadKeyAddsNone() {
        BloomFilter filter = BloomFilter.create(new Options().keys(KeyKind.INT));
        String[] keys = IntStream.range(0, 3000).mapToObj(Integer::toString).toArray(String[]::new);
        keys[2500] = "x\ny";
        refused(IllegalArgumentException.class, "\"x\\u000ay\"", () -> filter.putMany(keys));
        keys[2500] = null;
        assertThrows(NullPointerException.class, () -> filter.putMany(keys));
        assertEquals(0, filter.approximateElementCount());

        Options ints = new Options().layout(Layout.CLASSIC).funnel(Funnel.INT).capacity(100);
        BloomFilter narrow = BloomFilter.create(ints);
        refused(
                IllegalArgumentException.class,
                "range",
                () -> narrow.putMany(new long[] {1, 1L << 40}));
        assertFalse(narrow.mightContain(1));
    }

    @Test
    public void keyKinds() {
        BloomFilter urls = BloomFilter.create(new Options().keys(KeyKind.URL).dropTracking(true));
        assertTrue(urls.put("HTTP://A.example:80/p?utm_source=x#top"));
        assertFalse(urls.put("http://a.example/p"));
        BloomFilter domains = BloomFilter.create(new Options().keys(KeyKind.DOMAIN));
        domains.put("b\u00fccher.example");
        assertTrue(domains.mightContain("bob@mail.xn--bcher-kva.example"));
        assertFalse(domains.mightContain("no domain at all"));
        refused(IllegalArgumentException.class, "\"com\" ", () -> domains.put("com"));
    }

    @Test
    public void theAllowlistAndRemoval() {
        BloomFilter filter = BloomFilter.create(100);
        filter.putMany(List.of("a", "7"));
        assertTrue(filter.allow("a") && filter.allow(7) && !filter.allow(new byte[] {'a'}));
        assertFalse(filter.test("a"));
        assertEquals(List.of("7", "a"), filter.allowed().stream().map(String::new).toList());
        assertTrue(filter.unallow(7) && filter.put("a") && filter.allowed().isEmpty());
        refused(UnsupportedOperationException.class, "Layout.TABLE", () -> filter.remove("a"));

        BloomFilter table = BloomFilter.create(new Options().layout(Layout.TABLE));
        assertTrue(table.put(5) && !table.put("5") && !table.putIfNew(5));
        assertTrue(table.remove(5) && table.mightContain(5) && table.remove("5"));
        assertFalse(table.mightContain(5) || table.remove(5));
        table.put("b");
        table.clear();
        assertFalse(table.mightContain("b"));
    }

    @Test
    public void aWindowGoesByItsClock() {
        BloomFilter filter = BloomFilter.create(new Options().window(Duration.ofHours(1)));
        assertTrue(filter.put("a") && !filter.put("a"));
        Instant now = Instant.now();
        filter.useClock(InstantSource.fixed(now.plusSeconds(3500)));
        assertTrue(filter.copy().mightContain("a"));
        filter.useClock(InstantSource.fixed(now.plusSeconds(4600)));
        assertFalse(filter.copy().mightContainMany(List.of("a"))[0]);
        assertTrue(filter.put("a"));
        filter.useClock(InstantSource.fixed(Instant.ofEpochSecond(now.toEpochMilli())));
        refused(IllegalStateException.class, "clock", () -> filter.put("b"));
    }

    @Test
    public void similarTexts() {
        BloomFilter near = BloomFilter.create(new Options().near(true));
        assertTrue(near.put(TEXT) && !near.put(TEXT + " and one more") && near.put("other words"));
        refused(UnsupportedOperationException.class, "no allowlist", () -> near.allow("a"));
        refused(UnsupportedOperationException.class, "paragraphs", () -> near.cutRepeats("a"));
        BloomFilter lines = BloomFilter.create(new Options().paragraphs(true));
        assertEquals(TEXT, lines.cutRepeats(TEXT));
        assertEquals(
                "un \u00e9t\u00e9 new to all here",
                lines.cutRepeats(TEXT + "\nun \u00e9t\u00e9 new to all here"));
        assertNull(lines.cutRepeats(TEXT));
        String halves = "\udc80 \ud83d\ude00 \ud83d";
        assertEquals(halves, lines.cutRepeats(TEXT + "\n" + halves));
        BloomFilter runs = BloomFilter.create(new Options().ngram(5).overlap(0));
        assertTrue(runs.put(TEXT) && !runs.put("x y z word1 word2 word3 word4 word5"));
    }

    @Test
    public void copiesAndUnions() {
        BloomFilter one = BloomFilter.create(100, 1e-6);
        BloomFilter other = BloomFilter.create(5000, 1e-6);
        one.put("a");
        other.put("b");
        BloomFilter copy = one.copy();
        assertEquals(one, copy);
        assertEquals(one.hashCode(), copy.hashCode());
        assertTrue(one.isCompatible(other) && !one.isCompatible(one));
        one.putAll(other);
        assertEquals(List.of("a", "b"), Stream.of("a", "b", "c").filter(one).toList());
        assertNotEquals(one, copy);
        BloomFilter collected =
                Stream.of(numbered(0, 9999))
                        .parallel()
                        .collect(BloomFilter.toBloomFilter(10, 1e-9));
        assertEquals(9999, countTrue(collected.mightContainMany(numbered(-50, 9999))));
        assertFalse(copy.test("b"));
        BloomFilter urls = BloomFilter.create(new Options().keys(KeyKind.URL));
        assertFalse(one.isCompatible(urls));
        refused(IllegalArgumentException.class, "key kind", () -> one.putAll(urls));
        assertThrows(IllegalArgumentException.class, () -> one.putAll(one));
    }

    @Test
    public void setsFollowEachOtherInAStreamAndInAnObjectStream() throws Exception {
        BloomFilter filter = BloomFilter.create(100_000);
        filter.putMany(numbered(0, 1000));
        Bitmap bitmap = Bitmap.valueOf(new long[] {5});
        InputStream in =
                Support.streamOf(
                        out -> {
                            filter.writeTo(out);
                            bitmap.writeTo(out);
                            try (ObjectOutputStream objects = new ObjectOutputStream(out)) {
                                objects.writeObject(new ArrayList<>(List.of(filter, bitmap, 7)));
                            }
                        });
        assertEquals(filter, BloomFilter.readFrom(in));
        assertEquals(bitmap, Bitmap.readFrom(in));
        assertEquals(List.of(filter, bitmap, 7), new ObjectInputStream(in).readObject());

        byte[] bytes = bytesOf(filter::writeTo);
        assertThrows(
                DamagedException.class,
                () -> BloomFilter.readFrom(new ByteArrayInputStream(bytes, 0, 9999)));
        assertThrows(
                DamagedException.class, () -> BloomFilter.readFrom(InputStream.nullInputStream()));
        refused(
                IllegalArgumentException.class,
                "no Bitmap",
                () -> Bitmap.readFrom(new ByteArrayInputStream(bytes)));
    }

    @Test
    public void badOptionsNameTheirCause() {
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        for (double rate : new double[] {0, 1, -1, Double.NaN, 1e-30}) {
            refused(bad, "error_rate", () -> BloomFilter.create(10, rate));
        }
        refused(bad, "capacity", () -> BloomFilter.create(-1));
        refused(
                bad,
                "sort_query applies only to url",
                () -> BloomFilter.create(new Options().sortQuery(true)));
        refused(bad, "whole seconds", () -> new Options().window(Duration.ofMillis(1500)));
        refused(bad, "window", () -> new Options().window(Duration.ZERO));
        assertThrows(FullException.class, () -> BloomFilter.create(Long.MAX_VALUE, 0.01));
        Options capped = new Options().capacity(1_000_000).maxBytes(1_000_000);
        String message = refused(bad, "errorRate(", () -> BloomFilter.create(capped)).getMessage();
        double rate = Double.parseDouble(message.replaceAll(".*errorRate\\((.*)\\)", "$1"));
        assertEquals(rate, BloomFilter.create(capped.errorRate(rate)).info().get("error_rate"));
    }

    private static List<String> wordsOf(String option) {
        List<String> words = new ArrayList<>();
        int index = Fields.indexOfOption(option);
        for (int i = 0; Calls.fieldWord(Calls.OPTION_FIELDS, index, i) != null; i++) {
            words.add(Calls.fieldWord(Calls.OPTION_FIELDS, index, i).toUpperCase(Locale.ROOT));
        }
        return words;
    }

    @Test
    public void theOptionsAndTheirWordsAreTheLibrarys() {
        Set<String> table = new HashSet<>(Set.of("overfill", "layout"));
        for (int i = 0; Calls.fieldName(Calls.OPTION_FIELDS, i) != null; i++) {
            table.add(Calls.fieldName(Calls.OPTION_FIELDS, i));
        }
        // These are the defaults, or are for the module and the tool's own guesses.
        table.removeAll(
                Set.of(
                        "structure",
                        "growth",
                        "guess",
                        "keep_routes",
                        "preset_rate",
                        "compact_runs"));
        Set<String> methods = new HashSet<>();
        for (Method method : Options.class.getMethods()) {
            if (method.getReturnType() == Options.class) {
                methods.add(method.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT));
            }
        }
        assertEquals(table, methods);
        assertEquals(wordsOf("keys").toString(), Arrays.toString(KeyKind.values()));
        assertEquals(wordsOf("funnel").subList(1, 6).toString(), Arrays.toString(Funnel.values()));
    }

    @Test
    public void eachOptionReachesTheSet() {
        Options options =
                new Options()
                        .keys(KeyKind.URL)
                        .ignoreCase(true)
                        .sortQuery(true)
                        .anyLine(true)
                        .windowKeys(500)
                        .refresh(true)
                        .seed(-3)
                        .maxBytes(1 << 20)
                        .errorRate(1e-5);
        List<Object> values =
                Stream.of(
                                "keys",
                                "ignore_case",
                                "sort_query",
                                "any_line",
                                "window_keys",
                                "refresh",
                                "seed",
                                "max_bytes",
                                "error_rate")
                        .map(BloomFilter.create(options).info()::get)
                        .toList();
        assertEquals(List.of("url", true, true, true, 500L, true, -3L, 1L << 20, 1e-5), values);
        Options routes = new Options().keys(KeyKind.URL).dropRoutes(true);
        assertEquals(true, BloomFilter.create(routes).info().get("drop_routes"));
        assertEquals(
                0.6, BloomFilter.create(new Options().similarity(0.6)).info().get("similarity"));
        Options sized = new Options().layout(Layout.CLASSIC).bits(6400).hashes(3).errorRate(0.1);
        assertEquals(800L, BloomFilter.create(sized).info().get("bytes"));
    }
}
