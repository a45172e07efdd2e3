package bitsift;

/** How a filter keeps its keys. */
public enum Layout {
    /** The fast Bloom filter, which is the default. */
    BLOCKED,
    /** Guava's Bloom filter, bit for bit. It is slower, and grows only if Guava wrote it. */
    CLASSIC,
    /** A table of fingerprints, which can also remove keys. */
    TABLE,
}
