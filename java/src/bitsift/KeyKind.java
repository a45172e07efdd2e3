package bitsift;

/** Which spellings count as the same key. */
public enum KeyKind {
    /** Any bytes, as they are. A long is the same key as its decimal text. */
    TEXT,
    /** URLs, in which the case of the host, a default port and the like do not matter. */
    URL,
    /** Domain names. A lookup also tries the parent domains, and takes a mail address or a URL. */
    DOMAIN,
    /** Mail addresses. */
    EMAIL,
    /** Integers, which is the fastest kind for longs. */
    INT,
    /** Mail addresses, domains, IP addresses and networks, looked up as in Postfix's tables. */
    ACCESS,
}
