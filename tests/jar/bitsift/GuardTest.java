package bitsift;

import static bitsift.Support.numbered;
import static bitsift.Support.refused;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;

public final class GuardTest {
    private final Map<Object, String> database = new ConcurrentHashMap<>();

    private <K> void insert(Guard<K, String> guard, K key) {
        Guard.Insert insert = guard.adding(key);
        database.put(key, "row");
        insert.close();
    }

    @Test
    public void aFalsePositiveLeaksOnceAndIsFoundAfterItsInsert() {
        Guard<String, String> guard =
                new Guard<>(BloomFilter.create(1000, 0.1), database::get, List::of);
        List.of(numbered(0, 1000)).forEach(key -> insert(guard, key));
        String[] missing = numbered(1000, 3000);
        List.of(missing).forEach(key -> assertNull(guard.get(key)));
        long leaked = guard.counts().leaked();
        assertTrue(leaked > 20 && leaked < 200);
        List.of(missing).forEach(key -> assertNull(guard.get(key)));
        assertEquals(new Guard.Counts(2 * (2000 - leaked), leaked, leaked, 0, 0), guard.counts());
        List.of(missing).forEach(key -> insert(guard, key));
        List.of(missing).forEach(key -> assertEquals("row", guard.get(key)));
    }

    @Test
    public void noCommittedRowIsDeniedBesideInsertsAndRebuilds() throws Exception {
        int rows = 20_000;
        Guard<Integer, String> guard =
                new Guard<>(BloomFilter.create(1000, 0.3), database::get, List::of);
        AtomicInteger committed = new AtomicInteger();
        Callable<Object> inserter =
                () -> {
                    for (; committed.get() < rows; committed.incrementAndGet()) {
                        insert(guard, committed.get());
                    }
                    return null;
                };
        Callable<Object> reader =
                () -> {
                    Random random = new Random(1);
                    for (int known; (known = committed.get()) < rows; ) {
                        int key = known + random.nextInt(20) - 10;
                        assertTrue(guard.get(key) != null || key >= known || key < 0);
                    }
                    return null;
                };
        Callable<Object> rebuilder =
                () -> {
                    do {
                        guard.rebuild(
                                () ->
                                        database.keySet().stream()
                                                .map(key -> (Integer) key)
                                                .toList());
                    } while (committed.get() < rows);
                    return null;
                };
        Support.together(List.of(inserter, reader, reader, rebuilder));
        for (int key = 0; key < rows; key++) {
            assertNotNull(guard.get(key));
        }
    }

    @Test
    public void aRebuildShedsKeysFromTheUsersFilter() {
        BloomFilter filter = BloomFilter.create(100);
        filter.put("deleted");
        Guard<String, String> guard = new Guard<>(filter, database::get);
        guard.rebuild(() -> List.of("kept"));
        assertTrue(filter.test("kept") && !filter.test("deleted"));
        refused(
                IllegalStateException.class,
                "past its guard",
                () -> guard.rebuild(() -> List.of("" + filter.put("direct"))));
        assertThrows(
                ArithmeticException.class,
                () -> guard.rebuild(() -> List.of("" + Math.negateExact(Long.MIN_VALUE))));
        assertTrue(filter.test("kept") && filter.test("direct") && guard.isWhole());
    }

    @Test
    public void aGuardStartsWithTheDatabasesKeysOrNotAtAll() {
        database.put("old", "row");
        BloomFilter filter = BloomFilter.create(100);
        refused(
                IllegalArgumentException.class,
                "allKeys",
                () -> new Guard<>(filter, database::get));
        assertThrows(
                NullPointerException.class, () -> new Guard<>(filter, database::get, () -> null));
        assertEquals("row", new Guard<>(filter, database::get, database::keySet).get("old"));
    }

    @Test
    public void spellingsAndTypesAreKeptApart() {
        Guard<Object, String> guard = new Guard<>(BloomFilter.create(100), database::get, List::of);
        insert(guard, 7L);
        assertNull(guard.get("7"));
        assertNull(guard.get(7));
        assertEquals("row", guard.get(7L));
        refused(IllegalArgumentException.class, "key function", () -> guard.get(1.5));

        Guard<String, String> folding =
                new Guard<>(
                        BloomFilter.create(100),
                        key -> database.get(key.toUpperCase(Locale.ROOT)),
                        List::of,
                        key -> key.toLowerCase(Locale.ROOT));
        insert(folding, "ANN");
        assertEquals("row", folding.get("Ann"));
    }

    @Test
    public void removalNeedsATableAndAWindowIsRefused() {
        BloomFilter table = BloomFilter.create(new Options().layout(Layout.TABLE));
        table.put("old");
        Guard<String, String> guard = new Guard<>(table, database::get);
        guard.addingAll(List.of("a", "b")).close();
        assertTrue(guard.remove("a") && !guard.remove("a"));
        assertNull(guard.get("a"));
        assertEquals(1, guard.counts().blocked());
        Guard<String, String> plain = new Guard<>(BloomFilter.create(9), database::get, List::of);
        refused(UnsupportedOperationException.class, "TABLE", () -> plain.remove("a"));
        BloomFilter window = BloomFilter.create(new Options().window(Duration.ofHours(1)));
        refused(
                IllegalArgumentException.class,
                "window",
                () -> new Guard<>(window, database::get, List::of));
    }

    @Test
    public void aGuardOnAFileCommitsAndAsksTheDatabaseInDoubt() throws IOException {
        Path file = Path.of("guarded.bsf");
        database.put("old", "row");
        try (BloomFilter writer = BloomFilter.open(file, Mode.CREATE)) {
            Guard<String, String> guard = new Guard<>(writer, database::get, () -> List.of("old"));
            insert(guard, "a");
        }
        Guard<String, String> one = new Guard<>(BloomFilter.open(file), database::get);
        Guard<String, String> other = new Guard<>(BloomFilter.open(file), database::get);
        insert(one, "b");
        List.of("old", "a", "b").forEach(key -> assertEquals("row", other.get(key)));
        Files.writeString(file, "no set");
        assertEquals("row", other.get("a"));
        assertFalse(other.isWhole());
        assertEquals(1, other.counts().unchecked());
    }

    @Test
    public void closingInTheMiddleOfAnything() {
        for (boolean closesFilter : new boolean[] {false, true}) {
            for (boolean inRebuild : new boolean[] {false, true}) {
                BloomFilter filter = BloomFilter.create(100);
                Runnable[] close = new Runnable[1];
                Guard<String, String> guard =
                        new Guard<>(
                                filter,
                                key -> {
                                    close[0].run();
                                    return key;
                                },
                                List::of);
                close[0] = closesFilter ? filter::close : guard::close;
                Guard.Insert insert = guard.adding("a");
                Runnable rebuild = () -> guard.rebuild(() -> List.of(guard.get("a")));
                refused(
                        IllegalStateException.class,
                        "closed",
                        inRebuild ? rebuild::run : () -> guard.get("a"));
                insert.close();
                insert.close();
                guard.close();
                filter.close();
            }
        }
    }
}
