package bitsift;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A lock for readers and writers whose readers do not slow each other down.
 *
 * <p>With an ordinary one, all readers write to one cache line, which costs more than a lookup. So
 * once a set has been read for a while without a change, the lock favours its readers: each only
 * notes the lock's number in a slot of its thread's own. A writer ends that, and waits until no
 * slot has the number. All locks share the slots, so a small set stays small. Dice and Kogan
 * describe this design as BRAVO.
 */
final class SetLock {
    static final int WRITER = -1;
    private static final int PLAIN_READER = 0;
    private static final int FEWEST_PAUSES = 64;
    private static final int MOST_PAUSES = 2048;
    private static final int SLOT_SPACING = 16; // two cache lines, as those are fetched in pairs
    private static final int SLOT_COUNT =
            Math.max(64, 4 * Integer.highestOneBit(Runtime.getRuntime().availableProcessors()));
    // So many reads take far longer than a writer's look at all the slots.
    private static final int READS_BEFORE_FAVOUR = 8 * SLOT_COUNT;
    private static final AtomicLongArray SLOTS =
            new AtomicLongArray((SLOT_COUNT + 1) * SLOT_SPACING);
    private static final AtomicLong LAST_NUMBER = new AtomicLong();

    private final long number = LAST_NUMBER.incrementAndGet();
    private final ReentrantReadWriteLock plain = new ReentrantReadWriteLock();
    private volatile boolean favoursReaders;
    private int readsSinceChange; // readers race for it, which only delays the favour

    /** The order in which to take two locks. */
    boolean precedes(SetLock other) {
        return number < other.number;
    }

    /** Like the other two ways to lock, it gives a token for {@link #unlock}. */
    int lockToRead() {
        if (favoursReaders) {
            int thread = (int) Thread.currentThread().getId();
            int slot = ((thread & SLOT_COUNT - 1) + 1) * SLOT_SPACING;
            if (SLOTS.compareAndSet(slot, 0, number)) {
                if (favoursReaders) {
                    return slot;
                }
                SLOTS.setRelease(slot, 0);
            }
        }
        for (int pauses = FEWEST_PAUSES; plain.isWriteLocked() && pauses <= MOST_PAUSES; ) {
            pauses = pause(pauses);
        }
        plain.readLock().lock();
        if (!favoursReaders && ++readsSinceChange > READS_BEFORE_FAVOUR) {
            favoursReaders = true;
        }
        return PLAIN_READER;
    }

    /** For a reader that runs the user's code, which may come back to the set. */
    int lockForCallbacks() {
        plain.readLock().lock();
        return PLAIN_READER;
    }

    int lockToChange() {
        if (!plain.writeLock().tryLock()) {
            awaitPlainLock();
        }
        readsSinceChange = 0;
        if (favoursReaders) {
            favoursReaders = false;
            awaitFavouredReaders();
        }
        return WRITER;
    }

    private void awaitPlainLock() {
        if (plain.getReadHoldCount() > 0) {
            throw new IllegalStateException(
                    "a set cannot be changed or closed by the stream that it is written to");
        }
        for (int pauses = FEWEST_PAUSES; pauses <= MOST_PAUSES; ) {
            pauses = pause(pauses);
            if (plain.writeLock().tryLock()) {
                return;
            }
        }
        plain.writeLock().lock();
    }

    /**
     * Most calls are far shorter than a sleep and its waking. A thread that leaves the lock alone
     * meanwhile lets its holder make many in a row. Gives the length of the next pause.
     */
    private static int pause(int pauses) {
        for (int i = 0; i < pauses; i++) {
            Thread.onSpinWait();
        }
        return 2 * pauses;
    }

    private void awaitFavouredReaders() {
        for (int slot = SLOT_SPACING; slot < SLOTS.length(); slot += SLOT_SPACING) {
            for (int tries = 0; SLOTS.get(slot) == number; tries++) {
                if (tries < 1000) {
                    Thread.onSpinWait();
                } else {
                    LockSupport.parkNanos(50_000);
                }
            }
        }
    }

    void unlock(int token) {
        if (token == WRITER) {
            plain.writeLock().unlock();
        } else if (token == PLAIN_READER) {
            plain.readLock().unlock();
        } else {
            SLOTS.setRelease(token, 0);
        }
    }
}
