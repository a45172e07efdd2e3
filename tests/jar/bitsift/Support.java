package bitsift;

import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.function.ThrowingRunnable;

final class Support {
    interface Writer {
        void writeTo(OutputStream out) throws IOException;
    }

    private static final String[] PIECES = {
        "a",
        "b",
        "?",
        "\0",
        "\u00e9",
        "\u07ff",
        "\u4e2d",
        "\uffff",
        "\ud83d\ude00",
        "\udbff\udfff",
        "\ud800",
        "\udc80",
    };

    private Support() {}

    static byte[] bytesOf(Writer writer) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        writer.writeTo(out);
        return out.toByteArray();
    }

    static InputStream streamOf(Writer writer) throws IOException {
        return new ByteArrayInputStream(bytesOf(writer));
    }

    static String[] numbered(int from, int to) {
        return IntStream.range(from, to).mapToObj(i -> "key-" + i).toArray(String[]::new);
    }

    /** Of every length of UTF-8, with halves of surrogate pairs, and some past every buffer. */
    static String[] oddStrings(Random random, int count) {
        String[] strings = new String[count];
        for (int i = 0; i < count; i++) {
            int kinds = random.nextBoolean() ? 3 : PIECES.length;
            int length = random.nextInt(i % 200 == 0 ? 80_000 : i % 10 == 0 ? 600 : 12);
            StringBuilder text = new StringBuilder();
            random.ints(length, 0, kinds).forEach(piece -> text.append(PIECES[piece]));
            strings[i] = text.toString();
        }
        return strings;
    }

    static int countTrue(boolean[] answers) {
        return (int) IntStream.range(0, answers.length).filter(i -> answers[i]).count();
    }

    static <T extends Throwable> T refused(Class<T> type, String words, ThrowingRunnable call) {
        T thrown = assertThrows(type, call);
        assertTrue(thrown.getMessage(), thrown.getMessage().contains(words));
        return thrown;
    }

    static <T> List<T> together(List<Callable<T>> tasks) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : threads.invokeAll(tasks)) {
                results.add(result.get());
            }
            return results;
        } finally {
            threads.shutdown();
        }
    }
}
