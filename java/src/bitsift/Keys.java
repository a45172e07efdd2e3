package bitsift;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The calls for one key. Each is written out, as a lambda could cost as much as the key. */
final class Keys {
    private Keys() {}

    static boolean apply(Handle handle, int action, CharSequence key) {
        String text = key.toString();
        if (text.length() > Calls.MOST_ROOM_CHARS || handle.traits().isGuavas()) {
            return apply(handle, action, bytesOf(handle, text));
        }
        int status;
        int token = handle.beginFor(action);
        try {
            status = StringRoom.ofThisThread().send(handle.address(), action, text);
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

    /** Undoes {@link #encode}. The JDK's decoder would spoil half of a surrogate pair. */
    static String decode(byte[] bytes, int size) {
        StringBuilder text = new StringBuilder();
        int start = 0;
        for (int i = 0; i + 2 < size; i++) {
            if (bytes[i] == (byte) 0xed && (bytes[i + 1] & 0xe0) == 0xa0) {
                text.append(new String(bytes, start, i - start, UTF_8));
                text.append((char) (0xd000 | (bytes[i + 1] & 0x3f) << 6 | bytes[i + 2] & 0x3f));
                start = i + 3;
            }
        }
        return text.append(new String(bytes, start, size - start, UTF_8)).toString();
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
            Object kind = handle.fetch(Fields::describe).get("keys");
            String cause = flaw == null ? ": " + Status.textOf(status) + ", " + kind : " " + flaw;
            return Status.failureWithText(status, Status.quoted(key) + cause);
        }
        if (status == Status.FULL) {
            return new FullException(
                    "the filter is full at "
                            + handle.fetch(Fields::describe).get("capacity")
                            + " keys, and its options keep it from growing; give it a larger"
                            + " capacity or maxBytes, or overfill(true) to go on at a rising rate");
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
