package bitsift;

/** How a filter of Guava's turns a key into bytes. The wrong one gives wrong answers. */
public enum Funnel {
    /** {@code Funnels.stringFunnel(UTF_8)}. */
    UTF8,
    /** {@code Funnels.byteArrayFunnel()}. */
    BYTES,
    /** {@code Funnels.unencodedCharsFunnel()}. */
    CHARS,
    /** {@code Funnels.integerFunnel()}. */
    INT,
    /** {@code Funnels.longFunnel()}. */
    LONG,
}
