package bitsift;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.LongSupplier;

/** Sets from and to files and streams. */
final class Storage {
    static final String OWN_FORMAT = "bsf";

    private static final long TRIES_IN_SILENCE = 100;
    private static final long MILLISECONDS_BETWEEN_TRIES = 10;

    private Storage() {}

    static Handle open(Path file, Mode mode, Options options) throws IOException {
        byte[] name = nameOf(file);
        Options all =
                switch (mode) {
                    case READ -> options;
                    case WRITE -> options.with(Calls.WRITE, 1);
                    case CREATE -> options.with(Calls.CREATE, 1);
                };
        Allocation.collectIfDue();
        long result = all.explain(whenUnlocked(file, () -> Calls.open(name, all.pairs)));
        return new Handle(Status.checkInputOutput(result, file), file, mode == Mode.READ);
    }

    static void save(Handle handle, Path file, boolean replaces) throws IOException {
        byte[] name = nameOf(file);
        long result = whenUnlocked(file, () -> handle.read(set -> Calls.save(set, name, replaces)));
        if (result == Status.FORMAT) {
            throw new FileAlreadyExistsException(
                    file.toString(), null, "it is no bitsift set, and only a set is replaced");
        }
        Status.checkInputOutput(result, file);
    }

    /** The wait is here and not in the library, so that the thread can be interrupted. */
    private static long whenUnlocked(Path file, LongSupplier call) throws IOException {
        long result;
        for (long tries = 0; (result = call.getAsLong()) == Status.LOCKED; tries++) {
            if (tries == 0 && !Allocation.openersOf(file).isEmpty()) {
                System.gc(); // that writer may have been forgotten
            }
            if (tries == TRIES_IN_SILENCE) {
                tellOfWait(file);
            }
            try {
                Thread.sleep(MILLISECONDS_BETWEEN_TRIES);
            } catch (InterruptedException interruption) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while the set had another writer");
            }
        }
        return result;
    }

    private static void tellOfWait(Path file) throws IOException {
        if (Allocation.openersOf(file).contains(Thread.currentThread())) {
            throw new FileSystemException(
                    file.toString(),
                    null,
                    "this thread has it open for writing; commit or close that set");
        }
        System.getLogger("bitsift")
                .log(System.Logger.Level.WARNING, Status.quoted(file) + ": waiting for its writer");
    }

    /** Only a path's URI has the very bytes of its name, whatever the locale. */
    private static byte[] nameOf(Path file) {
        if (file.getFileSystem() != FileSystems.getDefault()) {
            throw new UnsupportedOperationException("the path is of no file system of Linux's");
        }
        String escaped = file.toUri().getRawPath().replace("+", "%2B");
        return (URLDecoder.decode(escaped, ISO_8859_1) + '\0').getBytes(ISO_8859_1);
    }

    static Handle read(String format, InputStream in, Options options) throws IOException {
        Allocation.collectIfDue();
        long result = Calls.read(format, Objects.requireNonNull(in), options.pairs);
        return Handle.inMemory(Status.checkInputOutput(result, null));
    }

    static void write(Handle handle, String format, OutputStream out) throws IOException {
        Objects.requireNonNull(out);
        int token = handle.beginCallbacks();
        try {
            String obstacle = Calls.exportObstacle(handle.address(), format);
            if (obstacle != null) {
                throw new UnsupportedOperationException(explain(obstacle));
            }
            Status.checkInputOutput(Calls.write(handle.address(), format, out), handle.file);
        } finally {
            handle.end(token);
        }
    }

    private static String explain(String obstacle) {
        return switch (obstacle) {
            case "range" -> "the bitmap has a value that is too large for this format";
            case "structure" -> "Guava can read only a filter with Layout.CLASSIC";
            case "stages" ->
                    "the filter has grown, so only writeTo can save it; to keep to Guava's size,"
                            + " read it with overfill(true)";
            case "allowed" -> "Guava has no allowlist";
            default -> "Guava takes keys as they are spelled, and so would deny some of this set's";
        };
    }
}
