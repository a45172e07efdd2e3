package bitsift;

import static bitsift.Support.streamOf;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.Test;

/** Against the real BitSet. */
public final class BitmapTest {
    private final Random random = new Random(1);

    private int index() {
        int[] edges = {0, 64, 65_536, 131_072, random.nextInt(200_000)};
        return edges[random.nextInt(edges.length)] + random.nextInt(5) - 2;
    }

    private static Class<?> ourType(Class<?> type) {
        return type == int.class ? long.class : type == BitSet.class ? Bitmap.class : type;
    }

    /** A result or an exception, in a form that both classes share. */
    private static Object outcomeOf(Callable<Object> call) {
        try {
            Object result = call.call();
            if (result instanceof Bitmap bitmap) {
                return bitmap.toBitSet();
            } else if (result instanceof byte[] || result instanceof long[]) {
                return Arrays.deepToString(new Object[] {result});
            }
            return result instanceof Integer number ? (Object) (long) number : result;
        } catch (Exception thrown) {
            return thrown.getCause().getClass();
        }
    }

    @Test
    public void everyMethodOfBitSetDoesTheSame() throws Exception {
        List<Method> methods =
                Stream.of(BitSet.class.getMethods())
                        .filter(method -> method.getDeclaringClass() == BitSet.class)
                        .filter(method -> !method.getName().matches("valueOf|size|stream"))
                        .sorted((a, b) -> a.toString().compareTo(b.toString()))
                        .toList();
        assertEquals(29, methods.size());
        BitSet[] theirs = {new BitSet(), new BitSet()};
        Bitmap[] ours = {new Bitmap(), new Bitmap()};
        for (int step = 0; step < 6000; step++) {
            Method method = methods.get(random.nextInt(methods.size()));
            Class<?>[] types = method.getParameterTypes();
            Object[] theirArguments = new Object[types.length];
            Object[] ourArguments = new Object[types.length];
            for (int i = 0; i < types.length; i++) {
                int other = random.nextInt(2);
                Object plain = types[i] == int.class ? (Object) index() : random.nextBoolean();
                theirArguments[i] = types[i].isPrimitive() ? plain : theirs[other];
                ourArguments[i] = types[i].isPrimitive() ? plain : ours[other];
            }
            Method ourMethod =
                    Bitmap.class.getMethod(
                            method.getName(),
                            Stream.of(types).map(BitmapTest::ourType).toArray(Class<?>[]::new));
            int target = random.nextInt(2);
            Object expected = outcomeOf(() -> method.invoke(theirs[target], theirArguments));
            Object found = outcomeOf(() -> ourMethod.invoke(ours[target], ourArguments));
            // Only our set says whether the bit was clear.
            assertEquals(
                    method.toString(),
                    expected,
                    expected == null && found instanceof Boolean ? null : found);
            assertEquals(theirs[target], ours[target].toBitSet());
            if (step % 100 == 0) {
                assertArrayEquals(
                        theirs[target].stream().asLongStream().toArray(),
                        ours[target].stream().toArray());
            }
        }
    }

    @Test
    public void conversions() throws IOException {
        byte[] bytes = new byte[20_001];
        random.nextBytes(bytes);
        BitSet bits = BitSet.valueOf(bytes);
        for (Bitmap bitmap :
                List.of(
                        Bitmap.valueOf(bits),
                        Bitmap.valueOf(bytes),
                        Bitmap.valueOf(bits.toLongArray()),
                        Bitmap.readRoaring(streamOf(Bitmap.valueOf(bits)::writeRoaring)))) {
            assertEquals(bits, bitmap.toBitSet());
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes).position(3);
        assertEquals(BitSet.valueOf(buffer), Bitmap.valueOf(buffer).toBitSet());
        LongBuffer words = LongBuffer.wrap(bits.toLongArray()).position(2);
        assertEquals(BitSet.valueOf(words), Bitmap.valueOf(words).toBitSet());
        assertEquals(5, buffer.position() + words.position());
    }

    @Test
    public void batches() {
        long[] indexes = random.longs(5000, 0, 9000).toArray();
        Bitmap single = new Bitmap();
        Bitmap batched = new Bitmap();
        boolean[] wereClear = batched.setMany(indexes);
        for (int i = 0; i < indexes.length; i++) {
            assertEquals(single.set(indexes[i]), wereClear[i]);
        }
        assertEquals(single, batched);
        long[] asked = random.longs(5000, 0, 9000).toArray();
        boolean[] areSet = batched.getMany(asked);
        for (int i = 0; i < asked.length; i++) {
            assertEquals(single.get(asked[i]), areSet[i]);
        }
        assertThrows(
                IndexOutOfBoundsException.class, () -> batched.setMany(new long[] {10_000, -1}));
        assertFalse(batched.get(10_000));
    }

    @Test
    public void valuesThatNoBitSetHolds() {
        Bitmap bitmap = new Bitmap();
        bitmap.set(1L << 31);
        assertThrows(ArithmeticException.class, bitmap::toBitSet);
        bitmap.set(Long.MAX_VALUE);
        assertEquals("{2147483648, 9223372036854775807}", bitmap.toString());
        assertEquals(Long.MAX_VALUE, bitmap.select(1));
        assertEquals(1, bitmap.rank(Long.MAX_VALUE));
        assertTrue((long) bitmap.info().get("bytes") < 10_000);
        Bitmap sized = new Bitmap(10);
        sized.set(100_000);
        assertEquals(100_032, sized.size());
        assertThrows(ArithmeticException.class, bitmap::length);
        assertThrows(ArithmeticException.class, bitmap::toLongArray);
        assertThrows(ArithmeticException.class, bitmap::toByteArray);
        assertThrows(ArithmeticException.class, () -> bitmap.nextClearBit(Long.MAX_VALUE));
        assertThrows(
                UnsupportedOperationException.class,
                () -> bitmap.writeRoaring(OutputStream.nullOutputStream()));
    }
}
