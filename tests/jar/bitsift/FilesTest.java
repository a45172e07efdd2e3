package bitsift;

import static bitsift.Support.numbered;
import static bitsift.Support.refused;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Test;

public final class FilesTest {
    private Path file;

    @Before
    public void nameTheFile() throws IOException {
        file = Files.createTempDirectory(Path.of("."), "files").resolve("a+b %41.bsf");
    }

    @Test
    public void onlyACommitReachesTheFile() throws IOException {
        try (BloomFilter writer = BloomFilter.open(file, Mode.CREATE);
                BloomFilter reader = BloomFilter.open(file)) {
            writer.put("a");
            assertFalse(reader.refresh());
            writer.commit();
            assertTrue(!reader.test("a") && reader.refresh() && reader.test("a"));
            writer.put("b");
            writer.rollback();
            assertFalse(writer.test("b") || writer.put("a"));
            refused(UnsupportedOperationException.class, "Mode.WRITE", () -> reader.put("c"));
            refused(UnsupportedOperationException.class, "Mode.WRITE", reader::clear);
        }
        try (Stream<Path> files = Files.list(file.getParent())) {
            assertEquals(List.of(file), files.toList());
        }
        refused(UnsupportedOperationException.class, "save", BloomFilter.create(9)::commit);
    }

    @Test
    public void aCloseWithoutACommitDiscardsAndSaysSo() throws IOException {
        BloomFilter writer = BloomFilter.open(file, Mode.CREATE);
        writer.put("a");
        refused(IllegalStateException.class, "without a commit", writer::close);
        writer.close();
        IOException failure =
                assertThrows(
                        IOException.class,
                        () -> {
                            try (BloomFilter again = BloomFilter.open(file, Mode.WRITE)) {
                                assertTrue(again.put("a"));
                                throw new IOException("the key's work failed");
                            }
                        });
        assertEquals(1, failure.getSuppressed().length);
        assertFalse(BloomFilter.open(file).test("a"));
    }

    @Test
    public void aBitmapInAFile() throws IOException {
        try (Bitmap writer = Bitmap.open(file, Mode.CREATE);
                Bitmap reader = Bitmap.open(file)) {
            writer.set(5, 9);
            writer.commit();
            writer.set(1L << 40);
            writer.rollback();
            assertTrue(reader.refresh());
            assertEquals("{5, 6, 7, 8}", writer.toString());
            assertEquals(writer, reader);
            for (Runnable change :
                    List.<Runnable>of(
                            () -> reader.set(1),
                            () -> reader.flip(1, 2),
                            () -> reader.or(writer),
                            () -> reader.setMany(new long[1]),
                            reader::clear)) {
                assertThrows(UnsupportedOperationException.class, change::run);
            }
        }
        refused(
                IllegalArgumentException.class,
                "no BloomFilter",
                () -> BloomFilter.open(file, Mode.WRITE));
        Bitmap writer = Bitmap.open(file, Mode.WRITE);
        writer.set(1);
        refused(IllegalStateException.class, "without a commit", writer::close);
    }

    @Test
    public void aReaderSurvivesTheReplacementOfItsFile() throws IOException {
        Bitmap.valueOf(new long[] {1}).save(file);
        Bitmap bitmap = Bitmap.open(file);
        BloomFilter.create(9).save(file, true);
        BloomFilter filter = BloomFilter.open(file);
        bitmap.refresh();
        assertThrows(IllegalStateException.class, () -> bitmap.get(0));
        assertThrows(IllegalStateException.class, () -> bitmap.getMany(new long[1]));
        Bitmap.valueOf(new long[] {1}).save(file, true);
        assertTrue(bitmap.refresh() && bitmap.get(0));
        Files.writeString(file, "no set");
        assertThrows(DamagedException.class, bitmap::refresh);
        assertThrows(DamagedException.class, filter::refresh);
        assertThrows(IllegalStateException.class, bitmap::toString);
        assertThrows(UncheckedIOException.class, () -> filter.test("a"));
    }

    @Test
    public void failuresAreThoseOfJavasFiles() throws IOException {
        assertEquals(
                file.toString(),
                assertThrows(NoSuchFileException.class, () -> BloomFilter.open(file)).getFile());
        BloomFilter filter = BloomFilter.create(9);
        Files.writeString(file, "the only copy");
        assertThrows(DamagedException.class, () -> BloomFilter.open(file, Mode.CREATE));
        assertThrows(FileAlreadyExistsException.class, () -> filter.save(file));
        refused(FileAlreadyExistsException.class, "no bitsift set", () -> filter.save(file, true));
        assertEquals("the only copy", Files.readString(file));
        assertThrows(IOException.class, () -> BloomFilter.open(file.getParent()));
    }

    @Test
    public void damageIsNeverAnsweredFrom() throws IOException {
        BloomFilter filter = BloomFilter.create(3_000_000);
        filter.putMany(numbered(0, 100_000));
        filter.save(file);
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
        assertThrows(DamagedException.class, () -> BloomFilter.open(file));
    }

    @Test
    public void aSetMayBeWrittenOverItsOwnFile() throws IOException {
        BloomFilter.create(3_000_000).save(file);
        for (Mode mode : List.of(Mode.READ, Mode.WRITE)) {
            try (BloomFilter filter = BloomFilter.open(file, mode)) {
                if (mode == Mode.WRITE) {
                    filter.put("a");
                }
                try (OutputStream out = Files.newOutputStream(file)) {
                    filter.writeTo(out);
                }
                if (mode == Mode.WRITE) {
                    assertThrows(IOException.class, filter::commit);
                    assertTrue(BloomFilter.open(file).test("a"));
                    filter.commit();
                }
                assertEquals(filter, BloomFilter.open(file));
            }
        }
    }

    @Test
    public void anOptionMayNotContradictTheFile() throws IOException {
        Options options = new Options().keys(KeyKind.URL).window(Duration.ofDays(1)).capacity(99);
        BloomFilter.open(file, Mode.CREATE, options).close();
        BloomFilter.open(file, Mode.CREATE, options).close();
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        refused(
                bad,
                "which has url",
                () -> BloomFilter.open(file, Mode.WRITE, options.keys(KeyKind.TEXT)));
        refused(bad, "which has 99", () -> BloomFilter.open(file, Mode.WRITE, options.capacity(5)));
    }

    @Test
    public void aWriterWaitsForAnotherUntilItIsInterrupted() throws Exception {
        FutureTask<BloomFilter> second = new FutureTask<>(() -> BloomFilter.open(file, Mode.WRITE));
        try (BloomFilter first = BloomFilter.open(file, Mode.CREATE)) {
            Thread.currentThread().interrupt();
            assertThrows(InterruptedIOException.class, () -> BloomFilter.open(file, Mode.WRITE));
            assertTrue(Thread.interrupted());
            refused(IOException.class, "this thread", () -> first.save(file, true));
            refused(IOException.class, "this thread", () -> BloomFilter.open(file, Mode.CREATE));
            new Thread(second).start();
            first.put("a");
            first.commit();
        }
        try (BloomFilter writer = second.get()) {
            assertFalse(writer.put("a"));
        }
    }
}
