package bitsift;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;

/**
 * An exact set of the longs from 0 to {@link Long#MAX_VALUE}, whose size follows its contents and
 * not its largest value.
 *
 * <p>It has the methods of {@link BitSet}, with longs for indexes. As there, a range leaves out its
 * end, and a negative index or a reversed range throws {@link IndexOutOfBoundsException}. A call
 * for one bit is slower than BitSet's, so use {@link #setMany} and {@link #getMany} where speed
 * matters. A bitmap that would take over half of the machine's memory throws {@link FullException}.
 * {@link BaseSet} has the rules for threads, closing, files and errors.
 */
public final class Bitmap extends BaseSet implements Cloneable {
    private static final long serialVersionUID = 1;

    private static final Options BITMAP = new Options().word("structure", "bitmap");
    private static final int MOST_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    /** Makes an empty bitmap. */
    public Bitmap() {
        this(emptyHandle());
    }

    /**
     * Makes an empty bitmap.
     *
     * @param bits BitSet's hint at the size, for which a bitmap has no use
     */
    public Bitmap(long bits) {
        this();
    }

    Bitmap(Handle handle) {
        super(handle);
    }

    private static Handle emptyHandle() {
        Allocation.collectIfDue();
        return Handle.inMemory(Calls.create(BITMAP.pairs));
    }

    // From and to other forms

    /**
     * Converts a BitSet.
     *
     * @param bits the bits
     * @return a bitmap of the same bits
     */
    public static Bitmap valueOf(BitSet bits) {
        return valueOf(bits.toLongArray());
    }

    /**
     * As {@link BitSet#valueOf(long[])}.
     *
     * @param words bit i is bit i % 64 of word i / 64
     * @return a bitmap of those bits
     */
    public static Bitmap valueOf(long[] words) {
        int count = words.length;
        Bitmap bitmap = new Bitmap();
        Status.check(bitmap.handle.change(set -> Calls.addWords(bitmap.bits(), words, count)));
        return bitmap;
    }

    /**
     * As {@link BitSet#valueOf(LongBuffer)}.
     *
     * @param words the words from its position on, which stays
     * @return a bitmap of those bits
     */
    public static Bitmap valueOf(LongBuffer words) {
        long[] copy = new long[words.remaining()];
        words.slice().get(copy);
        return valueOf(copy);
    }

    /**
     * As {@link BitSet#valueOf(byte[])}.
     *
     * @param bytes bit i is bit i % 8 of byte i / 8
     * @return a bitmap of those bits
     */
    public static Bitmap valueOf(byte[] bytes) {
        return valueOf(ByteBuffer.wrap(bytes));
    }

    /**
     * As {@link BitSet#valueOf(ByteBuffer)}.
     *
     * @param bytes the bytes from its position on, which stays
     * @return a bitmap of those bits
     */
    public static Bitmap valueOf(ByteBuffer bytes) {
        return valueOf(BitSet.valueOf(bytes));
    }

    /**
     * Opens a saved bitmap for reading.
     *
     * @param file the bitmap's file
     * @return the bitmap
     * @throws IOException if the file cannot be read, or is no sound set
     */
    public static Bitmap open(Path file) throws IOException {
        return open(file, Mode.READ);
    }

    /**
     * Opens a saved bitmap.
     *
     * @param file the bitmap's file
     * @param mode whether to write, and whether to make a missing file
     * @return the bitmap
     * @throws IOException if the file cannot be opened, or is no sound set
     */
    public static Bitmap open(Path file, Mode mode) throws IOException {
        return new Bitmap(require(true, Storage.open(file, mode, BITMAP)));
    }

    /**
     * Reads what {@link #writeTo} wrote, or a saved set, and nothing past its end.
     *
     * @param in where to read
     * @return a bitmap in memory
     * @throws IOException if the stream fails, or has no sound set
     */
    public static Bitmap readFrom(InputStream in) throws IOException {
        return new Bitmap(require(true, Storage.read(Storage.OWN_FORMAT, in, new Options())));
    }

    /**
     * Reads a whole stream in the portable format of the 32-bit {@code RoaringBitmap}.
     *
     * @param in where to read
     * @return a bitmap in memory
     * @throws IOException if the stream fails, or is not exactly one such bitmap
     */
    public static Bitmap readRoaring(InputStream in) throws IOException {
        return new Bitmap(Storage.read("roaring", in, new Options()));
    }

    /**
     * Writes the portable format of the 32-bit {@code RoaringBitmap}.
     *
     * @param out where to write; it is neither flushed nor closed
     * @throws IOException if the stream fails
     * @throws UnsupportedOperationException if a value needs more than 32 bits
     */
    public void writeRoaring(OutputStream out) throws IOException {
        Storage.write(handle, "roaring", out);
    }

    /**
     * Converts the bitmap.
     *
     * @return a BitSet of the same bits
     * @throws ArithmeticException if a value is above {@link Integer#MAX_VALUE}
     */
    public BitSet toBitSet() {
        return BitSet.valueOf(toWords(1 << 25));
    }

    /**
     * As {@link BitSet#toLongArray}.
     *
     * @return the words that {@link #valueOf(long[])} takes
     * @throws ArithmeticException if no array is long enough
     */
    public long[] toLongArray() {
        return toWords(MOST_ARRAY_LENGTH);
    }

    /**
     * As {@link BitSet#toByteArray}.
     *
     * @return the bytes that {@link #valueOf(byte[])} takes
     * @throws ArithmeticException if no array is long enough
     */
    public byte[] toByteArray() {
        return BitSet.valueOf(toWords(MOST_ARRAY_LENGTH / Long.BYTES)).toByteArray();
    }

    private long[] toWords(int mostWords) {
        return handle.fetch(
                set -> {
                    long last = Calls.query(bits(), Calls.PREVIOUS_SET, Long.MAX_VALUE);
                    if (last / Long.SIZE >= mostWords) {
                        throw new ArithmeticException("the value " + last + " does not fit");
                    }
                    long[] words = new long[(int) Math.floorDiv(last, Long.SIZE) + 1];
                    Status.check(Calls.toWords(bits(), words, words.length));
                    return words;
                });
    }

    /**
     * Copies the bitmap.
     *
     * @return a bitmap in memory with the same bits
     */
    @Override
    public Bitmap clone() {
        return new Bitmap(copyOfHandle());
    }

    // Bits

    /**
     * Looks a bit up.
     *
     * @param index the bit
     * @return whether it is set
     */
    public boolean get(long index) {
        return query(Calls.GET, checked(index)) != 0;
    }

    /**
     * Sets a bit.
     *
     * @param index the bit
     * @return whether it was clear, which BitSet does not tell
     */
    public boolean set(long index) {
        return editBit(Calls.SET, index) != 0;
    }

    /**
     * Sets or clears a bit.
     *
     * @param index the bit
     * @param value whether to set it
     */
    public void set(long index, boolean value) {
        editBit(value ? Calls.SET : Calls.CLEAR, index);
    }

    /**
     * Clears a bit.
     *
     * @param index the bit
     */
    public void clear(long index) {
        editBit(Calls.CLEAR, index);
    }

    /**
     * Flips a bit.
     *
     * @param index the bit
     */
    public void flip(long index) {
        editBit(Calls.FLIP, index);
    }

    /**
     * As {@link #get(long)} for each index, but much faster.
     *
     * @param indexes the bits
     * @return for each, whether it is set
     */
    public boolean[] getMany(long[] indexes) {
        handle.read(set -> bits()); // a refresh may have left a filter, which would answer too
        return Batch.apply(handle, Calls.LOOK_UP, checked(indexes));
    }

    /**
     * As {@link #set(long)} for each index in turn, but much faster. If one is negative, none is
     * set. Other threads' calls may come between them.
     *
     * @param indexes the bits
     * @return for each, whether it was clear
     */
    public boolean[] setMany(long[] indexes) {
        int count = checked(indexes).length;
        handle.change(set -> Calls.expect(writableBits(), count));
        return Batch.apply(handle, Calls.ADD, indexes);
    }

    // Ranges

    /**
     * Copies a range, moved down so that its start becomes 0.
     *
     * @param from its first bit
     * @param to the bit after its last
     * @return a new bitmap
     */
    public Bitmap get(long from, long to) {
        checkRange(from, to);
        Bitmap slice = new Bitmap();
        Status.check(
                slice.handle.changeWith(
                        handle, (into, set) -> Calls.addSlice(slice.bits(), bits(), from, to)));
        return slice;
    }

    /**
     * Sets a range.
     *
     * @param from its first bit
     * @param to the bit after its last
     */
    public void set(long from, long to) {
        editRange(Calls.SET, from, to);
    }

    /**
     * Sets or clears a range.
     *
     * @param from its first bit
     * @param to the bit after its last
     * @param value whether to set it
     */
    public void set(long from, long to, boolean value) {
        editRange(value ? Calls.SET : Calls.CLEAR, from, to);
    }

    /**
     * Clears a range.
     *
     * @param from its first bit
     * @param to the bit after its last
     */
    public void clear(long from, long to) {
        editRange(Calls.CLEAR, from, to);
    }

    /**
     * Flips a range.
     *
     * @param from its first bit
     * @param to the bit after its last
     */
    public void flip(long from, long to) {
        editRange(Calls.FLIP, from, to);
    }

    // Searching and counting

    /**
     * Searches upward for a set bit.
     *
     * @param from where to start
     * @return the lowest at or above it, or -1
     */
    public long nextSetBit(long from) {
        return query(Calls.NEXT_SET, checked(from));
    }

    /**
     * Searches upward for a clear bit.
     *
     * @param from where to start
     * @return the lowest at or above it
     * @throws ArithmeticException if all up to {@link Long#MAX_VALUE} are set
     */
    public long nextClearBit(long from) {
        return fitting(query(Calls.NEXT_CLEAR, checked(from)));
    }

    /**
     * Searches downward for a set bit.
     *
     * @param from where to start, which may be -1
     * @return the highest at or below it, or -1
     */
    public long previousSetBit(long from) {
        return from == -1 ? -1 : query(Calls.PREVIOUS_SET, checked(from));
    }

    /**
     * Searches downward for a clear bit.
     *
     * @param from where to start, which may be -1
     * @return the highest at or below it, or -1
     */
    public long previousClearBit(long from) {
        return from == -1 ? -1 : query(Calls.PREVIOUS_CLEAR, checked(from));
    }

    /**
     * Finds the end of the set bits.
     *
     * @return the highest plus one, or 0 if there is none
     * @throws ArithmeticException if the highest is {@link Long#MAX_VALUE}
     */
    public long length() {
        return fitting(query(Calls.LENGTH, 0));
    }

    /**
     * Gives a bound for the set bits, as BitSet's method does. {@link #info} has the memory.
     *
     * @return the length, rounded up to a multiple of 64
     */
    public long size() {
        return fitting(length() + Long.SIZE - 1) / Long.SIZE * Long.SIZE;
    }

    /**
     * Counts the set bits, which takes no time.
     *
     * @return their number
     */
    public long cardinality() {
        return fitting(query(Calls.COUNT, 0));
    }

    /**
     * Tells whether all bits are clear.
     *
     * @return whether they are
     */
    public boolean isEmpty() {
        return query(Calls.COUNT, 0) == 0;
    }

    /**
     * Counts the set bits below an index.
     *
     * @param index the index
     * @return their number
     */
    public long rank(long index) {
        return query(Calls.RANK, checked(index));
    }

    /**
     * Finds a set bit by its place among them.
     *
     * @param rank how many set bits lie below it
     * @return the bit, or -1
     */
    public long select(long rank) {
        return query(Calls.SELECT, checked(rank));
    }

    /**
     * Lists the set bits. The stream reads them as it goes, and so may see later changes.
     *
     * @return their indexes, ascending
     */
    public LongStream stream() {
        return isEmpty()
                ? LongStream.empty()
                : StreamSupport.longStream(new SetBits(handle), false);
    }

    // Two bitmaps

    /**
     * Keeps only the bits that the other has too.
     *
     * @param other the other bitmap
     */
    public void and(Bitmap other) {
        combine(Calls.AND, other);
    }

    /**
     * Sets the bits that the other has.
     *
     * @param other the other bitmap
     */
    public void or(Bitmap other) {
        combine(Calls.OR, other);
    }

    /**
     * Flips the bits that the other has.
     *
     * @param other the other bitmap
     */
    public void xor(Bitmap other) {
        combine(Calls.XOR, other);
    }

    /**
     * Clears the bits that the other has.
     *
     * @param other the other bitmap
     */
    public void andNot(Bitmap other) {
        combine(Calls.AND_NOT, other);
    }

    /**
     * Tells whether some bit is set in both.
     *
     * @param other the other bitmap
     * @return whether one is
     */
    public boolean intersects(Bitmap other) {
        return compare(Calls.INTERSECTS, other);
    }

    /**
     * Tells whether the other is a bitmap with the same bits. It is never equal to a BitSet.
     *
     * @param other any object
     * @return whether it is
     */
    @Override
    public boolean equals(Object other) {
        return other == this || other instanceof Bitmap that && compare(Calls.EQUALS, that);
    }

    /**
     * As {@link BitSet#hashCode}.
     *
     * @return the code of a BitSet with the same bits
     */
    @Override
    public int hashCode() {
        return (int) query(Calls.HASH_CODE, 0);
    }

    /**
     * As {@link BitSet#toString}.
     *
     * @return text such as "{0, 2, 9}"
     */
    @Override
    public String toString() {
        return stream().mapToObj(Long::toString).collect(Collectors.joining(", ", "{", "}"));
    }

    // Calls

    private long bits() {
        return handle.bitmap();
    }

    private long writableBits() {
        if (handle.isReadOnly) {
            throw Status.failure(Status.READ_ONLY, handle.file);
        }
        return handle.bitmap();
    }

    private long query(int question, long argument) {
        int token = handle.beginRead();
        try {
            return Calls.query(bits(), question, argument);
        } finally {
            handle.end(token);
        }
    }

    private long editBit(int edit, long index) {
        checked(index);
        int token = handle.beginChange();
        try {
            return Status.check(Calls.editBit(writableBits(), edit, index));
        } finally {
            handle.end(token);
        }
    }

    private void editRange(int edit, long from, long to) {
        checkRange(from, to);
        Status.check(handle.change(set -> Calls.editRange(writableBits(), edit, from, to)));
    }

    private void combine(int operation, Bitmap other) {
        Status.check(
                handle.changeWith(
                        other.handle,
                        (a, b) -> Calls.combine(writableBits(), operation, other.bits())));
    }

    private boolean compare(int question, Bitmap other) {
        long result =
                handle.readWith(
                        other.handle, (a, b) -> Calls.compare(bits(), question, other.bits()));
        return Status.check(result) != 0;
    }

    private static long checked(long index) {
        if (index < 0) {
            throw new IndexOutOfBoundsException("the index is negative: " + index);
        }
        return index;
    }

    private static long[] checked(long[] indexes) {
        for (long index : indexes) {
            checked(index);
        }
        return indexes;
    }

    private static void checkRange(long from, long to) {
        if (checked(from) > checked(to)) {
            throw new IndexOutOfBoundsException("the range is reversed: " + from + " > " + to);
        }
    }

    private static long fitting(long unsigned) {
        if (unsigned < 0) {
            throw new ArithmeticException("the result is past Long.MAX_VALUE");
        }
        return unsigned;
    }
}
