package bitsift;

import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A set of the library's, and what becomes of it if its user forgets to close it.
 *
 * <p>The collector does not see the library's memory, and so might not run before forgotten sets
 * have used all of it up. As the JDK does for direct buffers, this class counts that memory, and
 * asks for a collection when it has doubled. An instance's fields need its lock.
 */
final class Allocation {
    static final Cleaner CLEANER = Cleaner.create();

    private static final long BYTES_BEFORE_A_COLLECTION = 256 << 20;
    private static final long BYTES_OF_AN_EMPTY_SET = 1024;
    private static final AtomicLong TOTAL_BYTES = new AtomicLong();
    private static final AtomicLong BYTES_KNOWN_IN_USE = new AtomicLong();

    /** A class of its own, so that only a program that writes a file gets the hook. */
    private static final class OpenWriters {
        static final Set<Allocation> ALL = ConcurrentHashMap.newKeySet();

        static {
            try {
                Runtime.getRuntime().addShutdownHook(new Thread(OpenWriters::warn, "bitsift"));
            } catch (IllegalStateException isEnding) {
                // A shutdown hook has opened the first writer.
            }
        }

        static void warn() {
            ALL.forEach(
                    writer ->
                            writer.warnOfChanges(
                                    "they are lost unless a shutdown hook commits them"));
        }
    }

    long address; // 0 once it is freed
    final SetLock lock = new SetLock();
    final List<Gate> gates = new ArrayList<>(0);
    private final Path writtenFile;
    private final Thread opener;
    private long bytes;

    /** `writtenFile` is null unless the set is a file's writer. */
    Allocation(long address, Path writtenFile) {
        this.address = address;
        this.writtenFile = writtenFile;
        opener = writtenFile == null ? null : Thread.currentThread();
        measure();
        if (writtenFile != null) {
            OpenWriters.ALL.add(this);
        }
    }

    /** The threads that opened this JVM's writers of the file. */
    static List<Thread> openersOf(Path file) throws IOException {
        List<Thread> openers = new ArrayList<>();
        for (Allocation writer : OpenWriters.ALL) {
            Path written = writer.writtenFile;
            if (Files.exists(written) && Files.exists(file) && Files.isSameFile(written, file)) {
                openers.add(writer.opener);
            }
        }
        return openers;
    }

    /** Call it before a set is made. */
    static void collectIfDue() {
        long total = TOTAL_BYTES.get();
        long inUse = BYTES_KNOWN_IN_USE.get();
        boolean isDue = total > 2 * inUse + BYTES_BEFORE_A_COLLECTION;
        if (isDue && BYTES_KNOWN_IN_USE.compareAndSet(inUse, total)) {
            System.gc();
        }
    }

    void measure() {
        long before = bytes;
        bytes = address == 0 ? 0 : Calls.bytes(address) + BYTES_OF_AN_EMPTY_SET;
        if (bytes != before) {
            TOTAL_BYTES.addAndGet(bytes - before);
        }
    }

    void free() {
        List.copyOf(gates).forEach(Gate::free);
        Calls.free(address);
        address = 0;
        measure();
        if (writtenFile != null) {
            OpenWriters.ALL.remove(this);
        }
    }

    void freeAsForgotten() {
        warnOfChanges("it was never closed");
        int token = lock.lockToChange();
        try {
            BYTES_KNOWN_IN_USE.updateAndGet(inUse -> Math.max(inUse - bytes, 0));
            free();
        } finally {
            lock.unlock(token);
        }
    }

    /** Nobody is there to catch an exception, and a logger may have ended with the JVM. */
    private void warnOfChanges(String cause) {
        int token = lock.lockToRead();
        try {
            if (address != 0 && Calls.hasUncommitted(address)) {
                System.err.printf(
                        "bitsift: %s has changes that were not committed, and %s%n",
                        Status.quoted(writtenFile), cause);
            }
        } finally {
            lock.unlock(token);
        }
    }
}
