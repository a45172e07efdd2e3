package bitsift;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Map;

/**
 * What a {@link BloomFilter} and a {@link Bitmap} have in common.
 *
 * <p><b>Threads</b> may share a set. Lookups run at the same time, and changes take turns. Of
 * several threads that add one key, only one is told that it is new.
 *
 * <p><b>Memory</b> lies outside the Java heap. {@link #close} frees it at once, and otherwise that
 * happens after the set has been collected. A close waits for the calls that are under way. Any
 * later call throws {@link IllegalStateException}, and so does the rest of a batch.
 *
 * <p><b>Files</b> are those of the {@code bitsift} command and of Python. A set that is open for
 * writing saves its changes only at {@link #commit}. A file is read whole when it is opened.
 *
 * <p><b>Errors</b> are {@link NullPointerException} for a null, {@link IllegalArgumentException}
 * for an invalid option or key, {@link UnsupportedOperationException} for what this set cannot do,
 * {@link FullException}, {@link DamagedException} and {@link OutOfMemoryError}.
 */
public abstract sealed class BaseSet implements AutoCloseable, Serializable
        permits Bitmap, BloomFilter {
    private static final long serialVersionUID = 1;

    final transient Handle handle;

    BaseSet(Handle handle) {
        this.handle = handle;
    }

    static boolean isBitmap(Handle handle) {
        return handle.read(Calls::bitmapOf) != 0;
    }

    /** Closes the set, and throws, unless it is of the kind that the caller needs. */
    static Handle require(boolean wantsBitmap, Handle handle) {
        if (isBitmap(handle) == wantsBitmap) {
            return handle;
        }
        handle.close();
        throw new IllegalArgumentException(
                wantsBitmap
                        ? "the set is a BloomFilter, and no Bitmap"
                        : "the set is a Bitmap, and no BloomFilter");
    }

    final Handle copyOfHandle() {
        Allocation.collectIfDue();
        Handle copy = Handle.inMemory(Status.check(handle.read(Calls::copy), handle.file));
        copy.clock = handle.clock;
        return copy;
    }

    /**
     * Describes the set as {@code bitsift info --json} does.
     *
     * @return names such as "count" and "error_rate", each with a Long, Double, Boolean or String
     */
    public final Map<String, Object> info() {
        return handle.fetch(Fields::describe);
    }

    /** Takes every key out of the set, and out of its allowlist. */
    public final void clear() {
        Status.check(handle.change(Calls::clear), handle.file);
    }

    /**
     * Writes the set in bitsift's own format, which Guava cannot read. Changes wait meanwhile. A
     * file that is written this way is lost in a crash, so prefer {@link #save(Path, boolean)}.
     *
     * @param out where to write; it is neither flushed nor closed
     * @throws IOException if the stream fails
     */
    public final void writeTo(OutputStream out) throws IOException {
        Storage.write(handle, Storage.OWN_FORMAT, out);
    }

    /**
     * Writes the set as a new file, which appears whole or not at all.
     *
     * @param file where to write
     * @throws IOException if that fails, or the file exists
     */
    public final void save(Path file) throws IOException {
        save(file, false);
    }

    /**
     * As {@link #save(Path)}, but it can replace a set, once that has no writer.
     *
     * @param file where to write
     * @param replace whether a set that is there is replaced; no other file ever is
     * @throws IOException if that fails, or the file exists and is not replaced
     */
    public final void save(Path file, boolean replace) throws IOException {
        Storage.save(handle, file, replace);
    }

    /**
     * Makes the changes to a set that is open for writing durable, in one atomic step. Call it once
     * the work for which the new keys stand is safe, such as their output.
     *
     * @throws IOException if that fails; the set keeps its changes, so it can be tried again
     */
    public final void commit() throws IOException {
        checkOfFile(handle.change(Calls::commit));
    }

    /**
     * Discards the changes since the last commit.
     *
     * @throws IOException if the file cannot be read again
     */
    public final void rollback() throws IOException {
        checkOfFile(handle.replace(Calls::rollback));
    }

    private long checkOfFile(long result) throws IOException {
        if (result == Status.UNSUPPORTED) {
            throw new UnsupportedOperationException("only a set from open has commits; use save");
        }
        return Status.checkInputOutput(result, handle.file);
    }

    /**
     * Brings a set that is open for reading up to its file's latest commit.
     *
     * @return whether anything changed
     * @throws IOException if the file cannot be read; lookups then fail until a refresh succeeds
     */
    public final boolean refresh() throws IOException {
        return checkOfFile(handle.replace(Calls::refresh)) != 0;
    }

    /**
     * Frees the set and its guards, and lets go of its file. A second call does nothing.
     *
     * <p>It never commits, as it cannot know whether its {@code try} block has failed, and the keys
     * may then stand for work that was not done.
     *
     * @throws IllegalStateException if that has discarded changes to a file; call {@link #commit}
     *     or {@link #rollback} first
     */
    @Override
    public final void close() {
        if (handle.close()) {
            throw new IllegalStateException(
                    Status.quoted(handle.file)
                            + " was closed without a commit, so its latest changes are discarded;"
                            + " call commit or rollback first");
        }
    }

    /**
     * Stands the bytes of {@link #writeTo} in for the set in an object stream.
     *
     * @return an object that is read back as a set in memory
     */
    final Object writeReplace() {
        return new SerialForm(this);
    }

    /**
     * Refuses a stream that was made to look like a set without those bytes.
     *
     * @param in the stream
     * @throws InvalidObjectException always
     */
    private void readObject(ObjectInputStream in) throws InvalidObjectException {
        throw new InvalidObjectException("the stream lacks the set's bytes");
    }
}
