package bitsift;

import static bitsift.Support.countTrue;
import static bitsift.Support.numbered;
import static bitsift.Support.refused;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.Test;

/** Threads, closed sets, nulls, odd streams and a full stack. */
public final class MisuseTest {
    private static final List<Supplier<Object>> MAKERS =
            List.of(
                    () -> BloomFilter.create(9),
                    Bitmap::new,
                    Options::new,
                    () -> new Guard<>(BloomFilter.create(9), key -> key, List::of));

    private static List<Method> methodsOf(Object object) {
        return Stream.of(object.getClass().getMethods())
                .filter(method -> method.getDeclaringClass().getPackageName().equals("bitsift"))
                .toList();
    }

    private static Object sampleOf(Class<?> type) {
        if (type.isPrimitive() || type.isArray()) {
            return type.isArray()
                    ? Array.newInstance(type.componentType(), 0)
                    : Array.get(Array.newInstance(type, 1), 0);
        }
        Supplier<List<String>> keys = List::of;
        return Stream.of(
                        "a",
                        List.of(),
                        keys,
                        Path.of("unused.bsf"),
                        Mode.READ,
                        Funnel.UTF8,
                        KeyKind.URL,
                        Layout.TABLE,
                        new Options(),
                        new Bitmap(),
                        BloomFilter.create(9),
                        new BitSet(),
                        Duration.ofHours(1),
                        InstantSource.system(),
                        ByteBuffer.allocate(0),
                        LongBuffer.allocate(0),
                        InputStream.nullInputStream(),
                        OutputStream.nullOutputStream())
                .filter(type::isInstance)
                .findFirst()
                .orElseThrow();
    }

    private static Object[] samplesFor(Method method) {
        return Stream.of(method.getParameterTypes()).map(MisuseTest::sampleOf).toArray();
    }

    private static void assertFails(
            Class<?> type, Object target, Method method, Object[] arguments) {
        Throwable thrown =
                assertThrows(
                        method.toString(),
                        InvocationTargetException.class,
                        () -> method.invoke(target, arguments));
        assertEquals(method.toString(), type, thrown.getCause().getClass());
    }

    @Test
    public void everyMethodRefusesANull() {
        for (Supplier<Object> maker : MAKERS) {
            for (Method method : methodsOf(maker.get())) {
                for (int i = 0; i < method.getParameterCount(); i++) {
                    if (!method.getParameterTypes()[i].isPrimitive()
                            && !method.getName().equals("equals")) {
                        Object[] arguments = samplesFor(method);
                        arguments[i] = null;
                        assertFails(NullPointerException.class, maker.get(), method, arguments);
                    }
                }
            }
        }
    }

    @Test
    public void everyMethodRefusesAClosedSet() throws Exception {
        for (Supplier<Object> maker : MAKERS) {
            if (maker.get() instanceof AutoCloseable closed) {
                closed.close();
                for (Method method : methodsOf(closed)) {
                    if (!Modifier.isStatic(method.getModifiers())
                            && !method.getName().matches("close|equals|useClock")) {
                        assertFails(
                                IllegalStateException.class, closed, method, samplesFor(method));
                    }
                }
            }
        }
        Bitmap closed = new Bitmap();
        closed.close();
        assertThrows(IllegalStateException.class, () -> new Bitmap().or(closed));
    }

    @Test
    public void ofThreadsThatAddOneKeyOneIsToldThatItIsNew() throws Exception {
        BloomFilter filter = BloomFilter.create(10);
        String[] keys = numbered(0, 60_000);
        Callable<Integer> single =
                () -> (int) Stream.of(keys).filter(key -> filter.put(key)).count();
        Callable<Integer> batched = () -> countTrue(filter.putMany(keys));
        List<Integer> counts = Support.together(List.of(single, single, batched, batched));
        assertEquals(keys.length, counts.stream().mapToInt(count -> count).sum());
    }

    /** The changes are rare enough for the lock to favour its readers in between. */
    @Test
    public void lookupsMissNoKeyWhileTheFilterIsReplacedUnderThem() throws Exception {
        BloomFilter filter = BloomFilter.create(1_000_000);
        Guard<String, String> guard = new Guard<>(filter, key -> key, List::of);
        String[] keys = numbered(0, 100);
        filter.putMany(keys);
        CountDownLatch rounds = new CountDownLatch(100);
        Callable<Object> changer =
                () -> {
                    for (; rounds.getCount() > 0; rounds.countDown()) {
                        guard.rebuild(() -> List.of(keys));
                        Thread.sleep(1);
                    }
                    return null;
                };
        Callable<Object> reader =
                () -> {
                    while (rounds.getCount() > 0) {
                        assertTrue(Stream.of(keys).allMatch(filter));
                        assertEquals(keys.length, countTrue(filter.mightContainMany(keys)));
                    }
                    return null;
                };
        Support.together(List.of(changer, reader, reader, reader));
    }

    @Test
    public void aCloseDuringCallsMakesThemThrow() throws Exception {
        String[] keys = numbered(0, 2000);
        Random random = new Random(1);
        for (int round = 0; round < 100; round++) {
            BloomFilter filter = BloomFilter.create(1_000_000); // which is unmapped when freed
            List<Runnable> calls =
                    List.of(
                            () -> filter.test("a"),
                            () -> filter.mightContain(7),
                            () -> filter.mightContainMany(keys),
                            filter::expectedFpp,
                            () -> filter.put("a"),
                            () -> filter.putMany(keys));
            List<Callable<Object>> tasks = new ArrayList<>();
            for (Runnable call : calls.subList(0, round % 2 == 0 ? 3 : 6)) {
                tasks.add(
                        () ->
                                refused(
                                        IllegalStateException.class,
                                        "closed",
                                        () -> {
                                            while (true) {
                                                call.run();
                                            }
                                        }));
            }
            long pause = random.nextInt(5);
            tasks.addAll(
                    Collections.nCopies(
                            2,
                            () -> {
                                Thread.sleep(pause);
                                filter.close();
                                return null;
                            }));
            Support.together(tasks);
        }
    }

    @Test
    public void combiningInBothDirectionsDoesNotDeadlock() throws Exception {
        Bitmap[] bitmaps = {Bitmap.valueOf(new long[] {1}), Bitmap.valueOf(new long[] {2})};
        List<Callable<Object>> tasks = new ArrayList<>();
        for (int side : new int[] {0, 1}) {
            tasks.add(
                    () -> {
                        for (int i = 0; i < 20_000; i++) {
                            bitmaps[side].or(bitmaps[1 - side]);
                            assertTrue(bitmaps[side].intersects(bitmaps[1 - side]));
                        }
                        return null;
                    });
        }
        Support.together(tasks);
    }

    private static OutputStream streamThat(Runnable action) {
        return new OutputStream() {
            @Override
            public void write(int value) {
                action.run();
            }
        };
    }

    @Test
    public void aStreamMayReadItsSetButNotChangeOrCloseIt() throws IOException {
        BloomFilter filter = BloomFilter.create(9);
        filter.put("a");
        filter.writeTo(streamThat(() -> assertTrue(filter.test("a"))));
        for (Runnable change :
                List.<Runnable>of(filter::close, filter::clear, () -> filter.put("b"))) {
            refused(
                    IllegalStateException.class,
                    "stream",
                    () -> filter.writeTo(streamThat(change)));
        }
        assertTrue(filter.put("b"));
    }

    @Test
    public void aStreamsFailureComesBackAndItsLiesDoNoHarm() throws IOException {
        byte[] bytes = Support.bytesOf(BloomFilter.create(100_000)::writeTo);
        IOException failure = new IOException();
        for (int sound = 1; sound < bytes.length; sound *= 3) {
            InputStream failing =
                    new SequenceInputStream(
                            new ByteArrayInputStream(bytes, 0, sound),
                            new InputStream() {
                                @Override
                                public int read() throws IOException {
                                    throw failure;
                                }
                            });
            assertSame(
                    failure, assertThrows(IOException.class, () -> BloomFilter.readFrom(failing)));
        }
        for (int claim : new int[] {-5, Integer.MAX_VALUE}) {
            InputStream lying =
                    new ByteArrayInputStream(bytes) {
                        @Override
                        public int readNBytes(byte[] into, int offset, int length) {
                            return claim;
                        }
                    };
            assertThrows(IOException.class, () -> Bitmap.readFrom(lying));
        }
    }

    private static void repeatEverDeeper(Runnable call, int depth) {
        if (depth % 32 == 0) {
            call.run();
        }
        repeatEverDeeper(call, depth + 1);
    }

    @Test
    public void aFullStackIsAnErrorAndNoCrash() throws Exception {
        String[] keys = numbered(0, 600);
        List<Runnable> calls = new ArrayList<>();
        for (Options options :
                List.of(
                        new Options(),
                        new Options().near(true),
                        new Options().ngram(2),
                        new Options().layout(Layout.TABLE),
                        new Options().keys(KeyKind.DOMAIN),
                        new Options().window(Duration.ofHours(1)))) {
            String[] names =
                    Stream.of(keys).map(key -> key + ".b\u00fccher.example").toArray(String[]::new);
            BloomFilter filter = BloomFilter.create(options.capacity(10));
            calls.addAll(
                    List.of(
                            () -> filter.putMany(names),
                            () -> filter.mightContainMany(names),
                            () -> filter.test(names[0]),
                            () -> filter.isCompatible(filter.copy()),
                            filter::expectedFpp));
        }
        BloomFilter saved =
                BloomFilter.open(
                        Path.of("deep.bsf"),
                        Mode.CREATE,
                        new Options().keys(KeyKind.DOMAIN).capacity(10));
        Guard<String, String> guard = new Guard<>(saved, key -> key, List::of);
        calls.addAll(
                List.of(
                        () -> guard.rebuild(() -> List.of("a.example")),
                        () -> guard.get("b.a.example"),
                        () -> guard.adding("c.example").close(),
                        () -> Bitmap.valueOf(new long[] {1, 2}).get(1, 99).toString()));
        FutureTask<Object> task =
                new FutureTask<>(
                        () -> {
                            for (Runnable call : calls) {
                                assertThrows(
                                        StackOverflowError.class, () -> repeatEverDeeper(call, 0));
                                call.run();
                            }
                        },
                        null);
        new Thread(null, task, "small", 256 << 10).start();
        task.get();
    }
}
