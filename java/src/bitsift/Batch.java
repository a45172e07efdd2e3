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

    private static final class OfStrings extends Batch {
        private final CharSequence[] keys;
        private final int[] ends;
        private char[] text;

        OfStrings(CharSequence[] keys) {
            super(keys.length);
            this.keys = keys;
            ends = new int[Math.min(keys.length, MOST_KEYS)];
            text = new char[ends.length * USUAL_KEY_LENGTH];
        }

        @Override
        int pack(int first) {
            int most = Math.min(keys.length - first, MOST_KEYS);
            int count = 0;
            for (int start = 0; count < most && start < ENOUGH_TEXT; count++) {
                String key = keys[first + count].toString();
                int end = Math.addExact(start, key.length());
                if (end > text.length) {
                    text = Arrays.copyOf(text, Math.max(end, 2 * ENOUGH_TEXT));
                }
                key.getChars(0, key.length(), text, start);
                ends[count] = start = end;
            }
            return count;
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

    private static final class OfByteArrays extends Batch {
        private final byte[][] keys;
        private final int[] ends;
        private byte[] text;

        OfByteArrays(byte[][] keys) {
            super(keys.length);
            this.keys = keys;
            ends = new int[Math.min(keys.length, MOST_KEYS)];
            text = new byte[ends.length * USUAL_KEY_LENGTH];
        }

        @Override
        int pack(int first) {
            int most = Math.min(keys.length - first, MOST_KEYS);
            int count = 0;
            for (int start = 0; count < most && start < ENOUGH_TEXT; count++) {
                byte[] key = keys[first + count];
                int end = Math.addExact(start, key.length);
                if (end > text.length) {
                    text = Arrays.copyOf(text, Math.max(end, 2 * ENOUGH_TEXT));
                }
                System.arraycopy(key, 0, text, start, key.length);
                ends[count] = start = end;
            }
            return count;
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
