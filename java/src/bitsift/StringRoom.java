package bitsift;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;

/**
 * A thread's room outside the heap for the characters of one key. Native code can read them there
 * without a call back into the JVM, which would take a fifth of a lookup's time.
 */
final class StringRoom {
    // Softly, or a server's threads would keep the classes of an application that it has removed.
    private static final ThreadLocal<SoftReference<StringRoom>> OF_THREAD = new ThreadLocal<>();

    private final char[] chars = new char[Calls.MOST_ROOM_CHARS];
    private final CharBuffer outside;
    private final long address;

    private StringRoom() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(chars.length * Character.BYTES);
        outside = bytes.order(ByteOrder.nativeOrder()).asCharBuffer();
        address = Calls.addressOf(bytes);
    }

    static StringRoom ofThisThread() {
        SoftReference<StringRoom> kept = OF_THREAD.get();
        StringRoom room = kept == null ? null : kept.get();
        if (room == null) {
            room = new StringRoom();
            OF_THREAD.set(new SoftReference<>(room));
        }
        return room;
    }

    /** Under the set's lock. */
    int send(long set, int action, String key) {
        key.getChars(0, key.length(), chars, 0);
        outside.put(0, chars, 0, key.length());
        int status = Calls.onString(set, action, address, key.length());
        Reference.reachabilityFence(this);
        return status;
    }
}
