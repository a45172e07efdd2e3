package bitsift;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/**
 * The library's guard. Even its lookups may change the set, so each call has the set's lock to
 * itself. That lock also guards the fields here.
 *
 * <p>It refers to no {@link Handle}, so that a forgotten guard and its set go in one collection.
 */
final class Gate {
    private final Allocation set;
    private final List<Rebuild> rebuilds = new ArrayList<>();
    private long address; // 0 once it is freed, which is before the set is

    Gate(Handle handle, int mostMisses) {
        set = handle.allocation;
        handle.change(
                guarded -> {
                    long result = Calls.createGuard(guarded, mostMisses);
                    if (result == Status.UNSUPPORTED) {
                        throw new IllegalArgumentException(
                                "a filter with a window, or one that compares texts, would come to"
                                        + " deny the database's keys");
                    }
                    address = Status.check(result);
                    set.gates.add(this);
                    return address;
                });
    }

    long call(LongUnaryOperator work) {
        int token = set.lock.lockToChange();
        try {
            if (address == 0) {
                throw new IllegalStateException("the guard or its filter is closed");
            }
            return work.applyAsLong(address);
        } finally {
            set.lock.unlock(token);
        }
    }

    /** As {@link #call}, but it does nothing once the guard is closed. */
    void tidy(LongConsumer work) {
        int token = set.lock.lockToChange();
        try {
            if (address != 0) {
                work.accept(address);
            }
        } finally {
            set.lock.unlock(token);
        }
    }

    void close() {
        tidy(guard -> free());
    }

    /** Under the lock. */
    void free() {
        List.copyOf(rebuilds).forEach(Rebuild::giveUp);
        Calls.freeGuard(address);
        address = 0;
        set.gates.remove(this);
    }

    Rebuild beginRebuild() {
        Rebuild rebuild = new Rebuild();
        call(
                guard -> {
                    rebuilds.add(rebuild);
                    return rebuild.mark = Calls.beginRebuild(guard);
                });
        return rebuild;
    }

    /** The library must hear of its end exactly once. */
    final class Rebuild {
        private long mark;

        /** A draft in memory must be the calling thread's alone, and is left with the old set. */
        void finish(Handle draft) {
            long status = call(guard -> swapIn(guard, draft.allocation));
            if (status == Status.MISMATCH) {
                throw new IllegalStateException(
                        "the filter was changed past its guard during the rebuild; try again");
            }
            Status.check(status, draft.file);
        }

        private int swapIn(long guard, Allocation draft) {
            int status = Calls.endRebuild(guard, mark, draft.address);
            if (status != Calls.NO_STACK) {
                rebuilds.remove(this);
            }
            if (status >= 0) {
                long old = set.address;
                set.address = draft.address;
                draft.address = old;
                set.measure();
            }
            return status;
        }

        /** It does nothing after {@link #finish}. */
        void giveUp() {
            tidy(
                    guard -> {
                        if (rebuilds.remove(this)) {
                            Calls.giveUpRebuild(guard, mark);
                        }
                    });
        }
    }
}
