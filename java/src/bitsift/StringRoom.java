package bitsift;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;

/**
 * A thread's room outside the heap for the characters of one key. Native code can read them there
 * without a call back into the JVM, which would take a fifth of a lookup's time.
 */
final class StringRoom {
    private static final ThreadLocal<StringRoom> OF_THREAD =
            ThreadLocal.withInitial(StringRoom::new);

    private final char[] chars = new char[Calls.MOST_ROOM_CHARS];
    private final CharBuffer outside;
    private final long address;

    private StringRoom() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(chars.length * Character.BYTES);
        outside = bytes.order(ByteOrder.nativeOrder()).asCharBuffer();
        address = Calls.addressOf(bytes);
    }

    /** Gives the address of a copy, which lasts until the thread's next call. */
    static long copy(String text) {
        StringRoom room = OF_THREAD.get();
        text.getChars(0, text.length(), room.chars, 0);
        room.outside.put(0, room.chars, 0, text.length());
        return room.address;
    }
}
