package bitsift;

import java.util.Arrays;
import java.util.Objects;

/**
 * Many keys in one call. They go to the library a chunk at a time, copied side by side, as a call
 * back into the JVM for each would take longer than its lookup. The lock is held for one chunk, and
 * never while the user's code runs.
 */
abstract class Batch {
    private static final int MOST_KEYS = Calls.MOST_BATCH_KEYS / 2; // their text fits a cache
    private static final int ENOUGH_TEXT = 1 << 15;
    private static final int USUAL_KEY_LENGTH = 64;

    private final int size;

    private Batch(int size) {
        this.size = size;
    }

    /** Prepares the chunk that starts at this key, and gives the number of its keys. */
    abstract int pack(int first);

    abstract long send(long set, int action, int count, boolean[] answers, int first);

    abstract Object keyAt(int index);

    static boolean[] apply(Handle handle, int action, CharSequence[] keys) {
        requireNoNulls(keys);
        if (handle.traits().isGuavas()) {
            byte[][] bytes = new byte[keys.length][];
            Arrays.setAll(bytes, i -> Keys.bytesOf(handle, keys[i]));
            return apply(handle, action, bytes);
        }
        return new OfStrings(keys).vetAndRun(handle, action);
    }

    static boolean[] apply(Handle handle, int action, byte[][] keys) {
        requireNoNulls(keys);
        return new OfByteArrays(keys).vetAndRun(handle, action);
    }

    static boolean[] apply(Handle handle, int action, long[] keys) {
        if (action != Calls.LOOK_UP && !handle.traits().takesAnyLong()) {
            String[] texts = Arrays.stream(keys).mapToObj(Long::toString).toArray(String[]::new);
            return apply(handle, action, texts);
        }
        return new OfLongs(keys).run(handle, action);
    }

    private static void requireNoNulls(Object[] keys) {
        for (Object key : keys) {
            Objects.requireNonNull(key, "a key is null");
        }
    }

    /** A refused key must stop all, or a second try would take those before it for repeats. */
    final boolean[] vetAndRun(Handle handle, int action) {
        if (action != Calls.LOOK_UP && !handle.traits().takesAnyText()) {
            run(handle, Calls.VET);
        }
        return run(handle, action);
    }

    final boolean[] run(Handle handle, int action) {
        boolean[] answers = new boolean[size];
        int first = 0;
        do { // an empty batch too must fail on a closed set
            int count = pack(first);
            long result;
            int token = handle.beginFor(action);
            try {
                result = send(handle.address(), action, count, answers, first);
            } finally {
                handle.endBulk(token);
            }
            first += (int) (result >> 32);
            if ((int) result < 0) {
                throw failure(handle, action, (int) result, Arrays.copyOf(answers, first));
            }
        } while (first < size);
        return answers;
    }

    private RuntimeException failure(Handle handle, int action, int status, boolean[] answers) {
        Object key = answers.length < size ? keyAt(answers.length) : "";
        RuntimeException failure = Keys.failure(handle, action, status, key);
        return failure instanceof FullException full ? full.withAnswers(answers) : failure;
    }

    /** Keys that are copied side by side into one array. */
    private abstract static class OfTexts extends Batch {
        final int[] ends;

        OfTexts(int size) {
            super(size);
            ends = new int[Math.min(size, MOST_KEYS)];
        }

        /** Copies a key to this place, and gives its end. */
        abstract int append(int index, int start);

        @Override
        final int pack(int first) {
            int most = Math.min(super.size - first, MOST_KEYS);
            int count = 0;
            for (int start = 0; count < most && start < ENOUGH_TEXT; count++) {
                ends[count] = start = append(first + count, start);
            }
            return count;
        }

        static int roomFor(int end) {
            return Math.max(end, 2 * ENOUGH_TEXT);
        }
    }

    private static final class OfStrings extends OfTexts {
        private final CharSequence[] keys;
        private char[] text = new char[ends.length * USUAL_KEY_LENGTH];

        OfStrings(CharSequence[] keys) {
            super(keys.length);
            this.keys = keys;
        }

        @Override
        int append(int index, int start) {
            String key = keys[index].toString();
            int end = Math.addExact(start, key.length());
            if (end > text.length) {
                text = Arrays.copyOf(text, roomFor(end));
            }
            key.getChars(0, key.length(), text, start);
            return end;
        }

        @Override
        long send(long set, int action, int count, boolean[] answers, int first) {
            return Calls.onStrings(set, action, text, ends, count, answers, first);
        }

        @Override
        Object keyAt(int index) {
            return keys[index];
        }
    }

    private static final class OfByteArrays extends OfTexts {
        private final byte[][] keys;
        private byte[] text = new byte[ends.length * USUAL_KEY_LENGTH];

        OfByteArrays(byte[][] keys) {
            super(keys.length);
            this.keys = keys;
        }

        @Override
        int append(int index, int start) {
            byte[] key = keys[index];
            int end = Math.addExact(start, key.length);
            if (end > text.length) {
                text = Arrays.copyOf(text, roomFor(end));
            }
            System.arraycopy(key, 0, text, start, key.length);
            return end;
        }

        @Override
        long send(long set, int action, int count, boolean[] answers, int first) {
            return Calls.onByteArrays(set, action, text, ends, count, answers, first);
        }

        @Override
        Object keyAt(int index) {
            return keys[index];
        }
    }

    private static final class OfLongs extends Batch {
        private final long[] keys;

        OfLongs(long[] keys) {
            super(keys.length);
            this.keys = keys;
        }

        @Override
        int pack(int first) {
            return Math.min(keys.length - first, Calls.MOST_BATCH_KEYS);
        }

        @Override
        long send(long set, int action, int count, boolean[] answers, int first) {
            return Calls.onLongs(set, action, keys, count, answers, first);
        }

        @Override
        Object keyAt(int index) {
            return keys[index];
        }
    }
}
