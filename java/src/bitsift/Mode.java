package bitsift;

/** How to open a set's file. */
public enum Mode {
    /** Only reads, and takes no lock. */
    READ,
    /**
     * Also writes. It waits until the file has no other writer, in this process or another. It
     * throws if that is this thread's own.
     */
    WRITE,
    /** As {@link #WRITE}, and makes the set if the file is missing. */
    CREATE,
}
