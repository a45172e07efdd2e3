package bitsift;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/**
 * The library's guard. Even its lookups may change the set, so each call has the set's lock to
 * itself. That lock also guards the fields here.
 */
final class Gate {
    private final Handle handle;
    private final Runnable freeing = this::free;
    private final List<Rebuild> rebuilds = new ArrayList<>();
    private long address; // 0 once it is freed

    Gate(Handle handle, int mostMisses) {
        this.handle = handle;
        handle.change(
                set -> {
                    long result = Calls.createGuard(set, mostMisses);
                    if (result == Status.UNSUPPORTED) {
                        throw new IllegalArgumentException(
                                "a filter with a window, or one that compares texts, would come to"
                                        + " deny the database's keys");
                    }
                    address = Status.check(result);
                    handle.dependants.add(freeing);
                    return 0;
                });
    }

    long call(LongUnaryOperator work) {
        int token = handle.beginChange();
        try {
            if (address == 0) {
                throw new IllegalStateException("the guard is closed");
            }
            return work.applyAsLong(address);
        } finally {
            handle.end(token);
        }
    }

    /** As {@link #call}, but it does nothing once the guard is closed. */
    void tidy(LongConsumer work) {
        handle.tidy(
                () -> {
                    if (address != 0) {
                        work.accept(address);
                    }
                });
    }

    void close() {
        tidy(guard -> free());
    }

    private void free() {
        List.copyOf(rebuilds).forEach(Rebuild::giveUp);
        Calls.freeGuard(address);
        address = 0;
        handle.dependants.remove(freeing);
    }

    Rebuild beginRebuild() {
        Rebuild rebuild = new Rebuild();
        call(
                guard -> {
                    rebuild.mark = Calls.beginRebuild(guard);
                    rebuilds.add(rebuild);
                    return 0;
                });
        return rebuild;
    }

    /** The library must hear of its end exactly once. */
    final class Rebuild {
        private long mark;

        /** A draft in memory is left with the old set. */
        void finish(Handle draft) {
            long status =
                    call(
                            guard -> {
                                int result = Calls.endRebuild(guard, mark, draft.address());
                                if (result != Calls.NO_STACK) {
                                    rebuilds.remove(this);
                                }
                                if (result >= 0) {
                                    handle.swapWith(draft);
                                }
                                return result;
                            });
            if (status == Status.MISMATCH) {
                throw new IllegalStateException(
                        "the filter was changed past its guard during the rebuild; try again");
            }
            Status.check(status, handle.file);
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
