package bitsift;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.annotation.Native;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The functions in java/native. They trust their addresses and lengths, so only a holder of the
 * set's lock may call them. A negative result is a code that {@link Status} knows.
 */
final class Calls {
    // What to do with a key. Those from ADD on change the set.
    @Native static final int LOOK_UP = 0;
    @Native static final int VET = 1;
    @Native static final int ADD = 2;
    @Native static final int ADD_IF_NEW = 3;
    @Native static final int REMOVE = 4;
    @Native static final int ALLOW = 5;
    @Native static final int UNALLOW = 6;

    // The library's two tables of fields.
    @Native static final int OPTION_FIELDS = 0;
    @Native static final int INFO_FIELDS = 1;

    // In a list of options, these stand where the others have their index in the table.
    @Native static final int OVERFILL = -1;
    @Native static final int WRITE = -2;
    @Native static final int CREATE = -3;

    // Codes beside the library's statuses. A system's error is BELOW_ERRNO less its errno.
    @Native static final int NO_STACK = -100;
    @Native static final int BELOW_ERRNO = -1000;

    // What to do with a bit or a range.
    @Native static final int SET = 0;
    @Native static final int CLEAR = 1;
    @Native static final int FLIP = 2;

    // What to do with two bitmaps.
    @Native static final int OR = 0;
    @Native static final int AND = 1;
    @Native static final int XOR = 2;
    @Native static final int AND_NOT = 3;

    // What to ask of a bitmap.
    @Native static final int GET = 0;
    @Native static final int NEXT_SET = 1;
    @Native static final int NEXT_CLEAR = 2;
    @Native static final int PREVIOUS_SET = 3;
    @Native static final int PREVIOUS_CLEAR = 4;
    @Native static final int LENGTH = 5;
    @Native static final int COUNT = 6;
    @Native static final int RANK = 7;
    @Native static final int SELECT = 8;
    @Native static final int HASH_CODE = 9;
    @Native static final int EQUALS = 10;
    @Native static final int INTERSECTS = 11;

    @Native static final int MOST_ROOM_CHARS = 256;
    @Native static final int MOST_BATCH_KEYS = 1024;
    @Native static final int TICKET_LONGS = 4;

    static {
        Library.load();
    }

    private Calls() {}

    // fields.c. Options are pairs of a field's index and its value.

    /** Null past the last field. */
    static native String fieldName(int table, int index);

    static native int fieldType(int table, int index);

    /** Null past the last word. */
    static native String fieldWord(int table, int index, int value);

    static native long[] describe(long set);

    /** Why the library refuses the options, or null. */
    static native String refusal(long[] options);

    /** That of the filter that the options would make, or 0. */
    static native double unchosenRate(long[] options);

    /** The name of an option that the set contradicts, or null. */
    static native String contradiction(long set, long[] options);

    /** As bytes, since the system words its errors in its own encoding. */
    static native byte[] statusBytes(int code);

    // sets.c. A call that makes a set gives its address.

    static native long create(long[] options);

    static native long copy(long set);

    static native void free(long set);

    static native int clear(long set);

    static native int merge(long set, long other);

    static native String mergeObstacle(long set, long other);

    static native long bytes(long set);

    static native long count(long set);

    /** The bits of a double. */
    static native long measureRate(long set);

    static native void tellTime(long set, long milliseconds);

    /** 1 if the two would be saved as the same bytes. */
    static native int saveAlike(long set, long other);

    // storage.c. A path has the bytes of its name, and a NUL.

    static native long open(byte[] path, long[] options);

    static native int save(long set, byte[] path, boolean replaces);

    static native int commit(long set);

    static native int rollback(long set);

    static native int refresh(long set);

    static native boolean hasUncommitted(long set);

    /** A format goes by the library's name for it. Any other name means bitsift's own. */
    static native long read(String format, InputStream in, long[] options) throws IOException;

    static native int write(long set, String format, OutputStream out) throws IOException;

    static native String exportObstacle(long set, String format);

    // keys.c

    static native long addressOf(ByteBuffer direct);

    /** For up to MOST_ROOM_CHARS characters at an address. */
    static native int onString(long set, int action, long chars, int length);

    static native int onBytes(long set, int action, byte[] key, int length);

    static native int onLong(long set, int action, long key);

    /** The bytes of the key that a string stands for, or null if memory has run out. */
    static native byte[] encode(char[] key);

    static native String flaw(long set, int action, byte[] key);

    static native int listAllowed(long set, List<byte[]> keys);

    /** Gives the size of what is left in `text` plus one, or 0 if nothing is. */
    static native long cutRepeats(long set, byte[] text);

    // batches.c. Each takes `count` keys, and puts their answers from `first` on. Its result has
    // the number of keys that were done in its high half, and the status in its low half.

    static native long onStrings(
            long set, int action, char[] text, int[] ends, int count, boolean[] answers, int first);

    static native long onByteArrays(
            long set, int action, byte[] text, int[] ends, int count, boolean[] answers, int first);

    static native long onLongs(
            long set, int action, long[] keys, int count, boolean[] answers, int first);

    // bitmap.c

    /** 0 for a set that is no bitmap. */
    static native long bitmapOf(long set);

    static native long query(long bitmap, int question, long argument);

    static native int editBit(long bitmap, int edit, long index);

    static native int editRange(long bitmap, int edit, long from, long to);

    static native int combine(long bitmap, int operation, long other);

    static native int compare(long bitmap, int question, long other);

    static native int addSlice(long bitmap, long other, long from, long to);

    static native int addWords(long bitmap, long[] words, int count);

    static native int toWords(long bitmap, long[] words, int count);

    /** Gives up to MOST_BATCH_KEYS set bits from `from` on, and says how many. */
    static native int list(long bitmap, long from, long[] indexes);

    static native int expect(long bitmap, long count);

    // guard.c

    static native long createGuard(long set, int mostMisses);

    static native void freeGuard(long guard);

    /** The library's ticket goes into `ticket`. `spelling` may be null. */
    static native int beginLookup(long guard, byte[] key, byte[] spelling, long[] ticket);

    static native int endLookup(long guard, byte[] spelling, long[] ticket, boolean wasFound);

    /** Gives what endInsert must get. */
    static native long beginInsert(long guard, byte[] text, int[] ends);

    static native void endInsert(long guard, long insert);

    static native int removeGuarded(long guard, byte[] key);

    static native long beginRebuild(long guard);

    static native int endRebuild(long guard, long mark, long draft);

    static native void giveUpRebuild(long guard, long mark);

    static native int forget(long guard);

    /** Fills in the five counts, and gives the guard's doubt. */
    static native int describeGuard(long guard, long[] counts);
}
