package bitsift;

import static bitsift.Support.bytesOf;
import static bitsift.Support.countTrue;
import static bitsift.Support.numbered;
import static bitsift.Support.refused;
import static bitsift.Support.streamOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.hash.Funnels;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.Test;

/** Against the real Guava. */
public final class GuavaTest {
    private static final int CAPACITY = 3000;

    /** Guava takes the first half of the keys, and then both take all. */
    private static <T> void assertAgree(
            com.google.common.hash.Funnel<? super T> theirFunnel,
            Funnel funnel,
            List<T> keys,
            BiPredicate<BloomFilter, T> put,
            BiPredicate<BloomFilter, T> mightContain)
            throws IOException {
        var theirs = com.google.common.hash.BloomFilter.<T>create(theirFunnel, CAPACITY, 0.03);
        keys.subList(0, keys.size() / 2).forEach(theirs::put);
        BloomFilter ours = BloomFilter.readFrom(streamOf(theirs::writeTo), funnel);
        for (T key : keys) {
            assertEquals(theirs.mightContain(key), mightContain.test(ours, key));
            assertEquals(theirs.put(key), put.test(ours, key));
        }
        assertEquals(theirs.expectedFpp(), ours.expectedFpp(), 1e-15);
        assertEquals(theirs.approximateElementCount(), ours.approximateElementCount());
        assertEquals(
                theirs,
                com.google.common.hash.BloomFilter.readFrom(
                        streamOf(out -> ours.writeGuava(out, funnel)), theirFunnel));
    }

    @Test
    public void everyFunnelGivesGuavasAnswersAndBits() throws IOException {
        Random random = new Random(1);
        List<String> strings = List.of(Support.oddStrings(random, CAPACITY));
        for (Funnel funnel : List.of(Funnel.UTF8, Funnel.CHARS)) {
            var theirs =
                    funnel == Funnel.UTF8
                            ? Funnels.stringFunnel(UTF_8)
                            : Funnels.unencodedCharsFunnel();
            assertAgree(theirs, funnel, strings, BloomFilter::put, BloomFilter::mightContain);
            assertAgree(
                    theirs,
                    funnel,
                    strings,
                    (filter, key) -> filter.putMany(List.of(key))[0],
                    (filter, key) -> filter.mightContainMany(List.of(key))[0]);
        }
        List<byte[]> bytes = strings.stream().map(text -> text.getBytes(UTF_8)).toList();
        assertAgree(
                Funnels.byteArrayFunnel(),
                Funnel.BYTES,
                bytes,
                BloomFilter::put,
                BloomFilter::mightContain);
        List<Long> longs = random.longs(CAPACITY).boxed().toList();
        assertAgree(
                Funnels.longFunnel(),
                Funnel.LONG,
                longs,
                BloomFilter::put,
                BloomFilter::mightContain);
        List<Integer> ints = random.ints(CAPACITY).boxed().toList();
        assertAgree(
                Funnels.integerFunnel(),
                Funnel.INT,
                ints,
                (f, key) -> f.put(key),
                (f, key) -> f.mightContain(key));
    }

    private static com.google.common.hash.BloomFilter<CharSequence> guavasOf(String[] keys) {
        var filter =
                com.google.common.hash.BloomFilter.create(
                        Funnels.stringFunnel(UTF_8), CAPACITY, 0.01);
        Stream.of(keys).forEach(filter::put);
        return filter;
    }

    @Test
    public void aClassicFilterIsSizedAndMergedAsGuavas() throws IOException {
        BloomFilter ours =
                BloomFilter.create(
                        new Options().layout(Layout.CLASSIC).capacity(CAPACITY).errorRate(0.01));
        ours.putMany(numbered(0, 1000));
        ours.putAll(
                BloomFilter.readFrom(
                        streamOf(guavasOf(numbered(1000, 2000))::writeTo), Funnel.UTF8));
        assertArrayEquals(
                bytesOf(guavasOf(numbered(0, 2000))::writeTo),
                bytesOf(out -> ours.writeGuava(out, Funnel.UTF8)));
        refused(
                IllegalArgumentException.class,
                "would deny",
                () -> bytesOf(out -> ours.writeGuava(out, Funnel.LONG)));
    }

    @Test
    public void aFullFilterGrowsAndIsReadAgainByTheSameCall() throws IOException {
        var theirs = guavasOf(numbered(0, CAPACITY));
        for (Options options :
                Arrays.asList(
                        new Options(),
                        new Options().capacity(CAPACITY),
                        new Options().errorRate(0.01))) {
            BloomFilter ours =
                    BloomFilter.readFrom(streamOf(theirs::writeTo), Funnel.UTF8, options);
            ours.putMany(numbered(CAPACITY, 50_000));
            BloomFilter again = BloomFilter.readFrom(streamOf(ours::writeTo), Funnel.UTF8, options);
            assertEquals(50_000, countTrue(again.mightContainMany(numbered(0, 50_000))));
            assertTrue(again.expectedFpp() < 0.017);
            assertEquals(50_000, again.approximateElementCount(), 1000);
            refused(
                    UnsupportedOperationException.class,
                    "grown",
                    () -> again.writeGuava(OutputStream.nullOutputStream(), Funnel.UTF8));
        }
    }

    @Test
    public void oneThatGuavaHasOverfilledGetsNoWorse() throws IOException {
        var theirs = guavasOf(numbered(0, 2 * CAPACITY));
        for (Options options : List.of(new Options(), new Options().capacity(1_000_000))) {
            BloomFilter ours =
                    BloomFilter.readFrom(streamOf(theirs::writeTo), Funnel.UTF8, options);
            ours.putMany(numbered(0, 50_000));
            assertEquals(theirs.expectedFpp(), ours.expectedFpp(), theirs.expectedFpp() / 50);
        }
    }

    @Test
    public void whatCannotBeExchangedIsRefused() throws IOException {
        var theirs = guavasOf(numbered(0, 2 * CAPACITY));
        refused(
                DamagedException.class,
                "Funnel",
                () -> BloomFilter.readFrom(streamOf(theirs::writeTo)));
        Options both = new Options().capacity(CAPACITY).errorRate(0.01);
        refused(
                IllegalArgumentException.class,
                "not both",
                () -> BloomFilter.readFrom(streamOf(theirs::writeTo), Funnel.UTF8, both));
        BloomFilter overfilled =
                BloomFilter.readFrom(
                        streamOf(theirs::writeTo), Funnel.UTF8, new Options().capacity(CAPACITY));
        refused(FullException.class, "larger capacity", () -> overfilled.putMany(numbered(-99, 0)));
        BloomFilter willing =
                BloomFilter.readFrom(
                        streamOf(theirs::writeTo), Funnel.UTF8, new Options().overfill(true));
        assertTrue(countTrue(willing.putMany(numbered(-99, 0))) > 50);
        refused(
                UnsupportedOperationException.class,
                "CLASSIC",
                () ->
                        BloomFilter.create(9)
                                .writeGuava(OutputStream.nullOutputStream(), Funnel.UTF8));
    }
}
