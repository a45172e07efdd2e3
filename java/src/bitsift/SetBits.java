package bitsift;

import java.util.Comparator;
import java.util.Spliterators;
import java.util.function.LongConsumer;

/** The set bits of a bitmap, which are fetched many at a time. */
final class SetBits extends Spliterators.AbstractLongSpliterator {
    private final Handle handle;
    private final long[] fetched = new long[Calls.MOST_BATCH_KEYS];
    private int count;
    private int next;
    private long from; // negative after the last

    SetBits(Handle handle) {
        super(Long.MAX_VALUE, ORDERED | SORTED | DISTINCT | NONNULL);
        this.handle = handle;
    }

    @Override
    public boolean tryAdvance(LongConsumer action) {
        if (next == count && from >= 0) {
            count = (int) handle.read(set -> Calls.list(handle.bitmap(), from, fetched));
            next = 0;
            from = count == 0 ? -1 : fetched[count - 1] + 1;
        }
        if (next == count) {
            return false;
        }
        action.accept(fetched[next++]);
        return true;
    }

    @Override
    public Comparator<? super Long> getComparator() {
        return null;
    }
}
