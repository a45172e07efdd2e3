package bitsift;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;

/**
 * The way to a set's address. Every call on a set runs between a `begin` and an {@link #end}, under
 * the set's lock, so none can meet a set that another thread is changing or has closed. The
 * library's own lock is not used, as it cannot cover a close and shuts the fast way for one key.
 */
final class Handle {
    /** Facts of a set that calls for keys need each time. */
    record Traits(boolean hasWindow, boolean takesAnyText, boolean takesAnyLong, boolean isGuavas) {
        static final Traits OF_BITMAP = new Traits(false, false, true, false);

        static Traits of(Map<String, Object> info) {
            Object keys = info.get("keys");
            Object funnel = info.get("funnel");
            boolean isText = keys.equals("text");
            return new Traits(
                    (long) info.get("window") != 0,
                    isText && !(boolean) info.get("ignore_case") && !funnel.equals("chars"),
                    isText || keys.equals("int") && !funnel.equals("int"),
                    funnel.equals("utf8") || funnel.equals("bytes"));
        }
    }

    private static final int CHANGES_BETWEEN_MEASURES = 256;

    final Path file; // null for a set in memory
    final boolean isReadOnly;
    final Allocation allocation;

    volatile InstantSource clock = InstantSource.system();
    private volatile Traits traits;
    private final SetLock lock;
    private final Cleaner.Cleanable cleanable;
    private long bitmap;
    private int changes;

    Handle(long address, Path file, boolean isReadOnly) {
        this.file = file;
        this.isReadOnly = isReadOnly;
        allocation = new Allocation(address, isReadOnly ? null : file);
        lock = allocation.lock;
        cleanable = Allocation.CLEANER.register(this, allocation::freeAsForgotten);
        review();
    }

    /** For the result of a call that makes a set in memory. */
    static Handle inMemory(long result) {
        return new Handle(Status.check(result), null, false);
    }

    Traits traits() {
        return traits;
    }

    private void review() {
        bitmap = Calls.bitmapOf(address());
        traits = bitmap == 0 ? Traits.of(Fields.describe(address())) : Traits.OF_BITMAP;
    }

    /** Under the lock. */
    long bitmap() {
        if (bitmap == 0) {
            throw new IllegalStateException("the bitmap's file could not be read again as one");
        }
        return bitmap;
    }

    /** Under the lock. */
    long address() {
        return allocation.address;
    }

    // Locking

    int beginRead() {
        long now = readClock();
        return prepare(lock.lockToRead(), now);
    }

    int beginCallbacks() {
        long now = readClock();
        return prepare(lock.lockForCallbacks(), now);
    }

    int beginChange() {
        long now = readClock();
        int token = prepare(lock.lockToChange(), now);
        if (++changes % CHANGES_BETWEEN_MEASURES == 0) {
            allocation.measure();
        }
        return token;
    }

    int beginFor(int action) {
        return action < Calls.ADD ? beginRead() : beginChange();
    }

    void end(int token) {
        lock.unlock(token);
        Reference.reachabilityFence(this);
    }

    /** For a call that may have taken much memory. */
    void endBulk(int token) {
        try {
            if (token == SetLock.WRITER) {
                allocation.measure();
            }
        } finally {
            end(token);
        }
    }

    /** Gives -1 if the set has no use for the time. The clock may be the user's code. */
    private long readClock() {
        if (!traits.hasWindow) {
            return -1;
        }
        long now = clock.millis();
        // Any more would stop a saved set's clock for ages.
        if (now < 0 || now > 100_000_000_000_000L) {
            throw new IllegalStateException("the clock is out of range, at " + now + " ms");
        }
        return now;
    }

    private int prepare(int token, long now) {
        if (allocation.address == 0) {
            end(token);
            throw new IllegalStateException("the set is closed");
        }
        if (now >= 0) {
            Calls.tellTime(allocation.address, now);
        }
        return token;
    }

    // The same for calls that take long enough to hide the cost of a lambda

    long read(LongUnaryOperator call) {
        int token = beginRead();
        try {
            return call.applyAsLong(address());
        } finally {
            end(token);
        }
    }

    <T> T fetch(LongFunction<T> call) {
        int token = beginRead();
        try {
            return call.apply(address());
        } finally {
            end(token);
        }
    }

    long change(LongUnaryOperator call) {
        int token = beginChange();
        try {
            return call.applyAsLong(address());
        } finally {
            endBulk(token);
        }
    }

    /** For a call that may read the set anew, even as another kind. */
    long replace(LongUnaryOperator call) {
        return change(
                set -> {
                    bitmap = 0; // in case the review fails
                    long result = call.applyAsLong(set);
                    review();
                    return result;
                });
    }

    long readWith(Handle other, LongBinaryOperator call) {
        if (other == this) {
            return read(set -> call.applyAsLong(set, set));
        }
        return lock.precedes(other.lock)
                ? read(ours -> other.read(theirs -> call.applyAsLong(ours, theirs)))
                : other.read(theirs -> read(ours -> call.applyAsLong(ours, theirs)));
    }

    long changeWith(Handle other, LongBinaryOperator call) {
        if (other == this) {
            return change(set -> call.applyAsLong(set, set));
        }
        return lock.precedes(other.lock)
                ? change(ours -> other.read(theirs -> call.applyAsLong(ours, theirs)))
                : other.read(theirs -> change(ours -> call.applyAsLong(ours, theirs)));
    }

    /** Says whether there were changes to lose. */
    boolean close() {
        boolean hadChanges;
        int token = lock.lockToChange();
        try {
            hadChanges = address() != 0 && Calls.hasUncommitted(address());
            allocation.free();
        } finally {
            end(token);
        }
        cleanable.clean();
        return hadChanges;
    }
}
