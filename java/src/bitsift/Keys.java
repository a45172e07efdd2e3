package bitsift;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The calls for one key. Each is written out, as a lambda could cost as much as the key. */
final class Keys {
    private static final int MOST_USUAL_CHARS = 256;
    // JNI would copy a string one character at a time, and a new array costs a cache miss.
    private static final ThreadLocal<char[]> ROOM_FOR_CHARS =
            ThreadLocal.withInitial(() -> new char[MOST_USUAL_CHARS]);

    private Keys() {}

    static boolean apply(Handle handle, int action, CharSequence key) {
        String text = key.toString();
        if (handle.traits().isGuavas()) {
            return apply(handle, action, bytesOf(handle, text));
        }
        int length = text.length();
        char[] chars = length <= MOST_USUAL_CHARS ? ROOM_FOR_CHARS.get() : new char[length];
        text.getChars(0, length, chars, 0);
        int status;
        int token = handle.beginFor(action);
        try {
            status = Calls.onString(handle.address(), action, chars, length);
        } finally {
            handle.end(token);
        }
        if (status < 0) {
            throw failure(handle, action, status, text);
        }
        return status != 0;
    }

    static boolean apply(Handle handle, int action, byte[] key) {
        int length = key.length;
        int status;
        int token = handle.beginFor(action);
        try {
            status = Calls.onBytes(handle.address(), action, key, length);
        } finally {
            handle.end(token);
        }
        if (status < 0) {
            throw failure(handle, action, status, key);
        }
        return status != 0;
    }

    static boolean apply(Handle handle, int action, long key) {
        int status;
        int token = handle.beginFor(action);
        try {
            status = Calls.onLong(handle.address(), action, key);
        } finally {
            handle.end(token);
        }
        if (status < 0) {
            throw failure(handle, action, status, key);
        }
        return status != 0;
    }

    /**
     * The bytes of a byte array, or else of the key's text. Guava takes half of a surrogate pair
     * for a question mark, so a filter that shares its bits must do so too.
     */
    static byte[] bytesOf(Handle handle, Object key) {
        if (key instanceof byte[] bytes) {
            return bytes;
        }
        String text = key.toString();
        return handle.traits().isGuavas() ? text.getBytes(UTF_8) : encode(text);
    }

    static byte[] encode(String text) {
        byte[] bytes = Calls.encode(text.toCharArray());
        if (bytes == null) {
            throw Status.failure(Status.MEMORY, null);
        }
        return bytes;
    }

    /** The keys one after the other. `ends` gets the place at which each ends. */
    static byte[] join(byte[][] keys, int[] ends) {
        int size = 0;
        for (int i = 0; i < keys.length; i++) {
            ends[i] = size = Math.addExact(size, keys[i].length);
        }
        byte[] text = new byte[size];
        for (int i = 0; i < keys.length; i++) {
            System.arraycopy(keys[i], 0, text, ends[i] - keys[i].length, keys[i].length);
        }
        return text;
    }

    static RuntimeException failure(Handle handle, int action, int status, Object key) {
        if (status == Status.KEY || status == Status.RANGE) {
            byte[] bytes = bytesOf(handle, key);
            String flaw = handle.fetch(set -> Calls.flaw(set, action, bytes));
            String cause = flaw == null ? ": " + Status.textOf(status) : " " + flaw;
            return Status.failureWithText(status, Status.quoted(key) + cause);
        }
        if (status == Status.UNSUPPORTED && action == Calls.REMOVE) {
            return Status.failureWithText(
                    status, "this filter cannot remove keys; use allow, or Layout.TABLE");
        }
        if (status == Status.UNSUPPORTED && (action == Calls.ALLOW || action == Calls.UNALLOW)) {
            return Status.failureWithText(status, "a filter that compares texts has no allowlist");
        }
        return Status.failure(status, handle.file);
    }
}
