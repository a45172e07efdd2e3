/**
 * Answers "have I seen this before?" for billions of keys in little memory.
 *
 * <p>{@link bitsift.BloomFilter} takes the place of Guava's class of that name, and {@link
 * bitsift.Bitmap} that of {@link java.util.BitSet}. {@link bitsift.Guard} keeps lookups of missing
 * keys away from a database. {@link bitsift.BaseSet} has the rules for threads, closing, files and
 * errors.
 */
package bitsift;
