package bitsift;

import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;

/**
 * What a filter is made with. These are the options of the {@code bitsift} command.
 *
 * <p>An instance never changes, and each method gives a new one, as in {@code new
 * Options().capacity(1_000_000).keys(KeyKind.URL)}. A value that is out of range, or options that
 * do not go together, throw {@link IllegalArgumentException} at the latest when they are used.
 */
public final class Options {
    private static final double ANY_OVERLAP = 1e-24; // as in similar.h

    /** As {@link Calls} takes them. A later pair overrides an earlier one. */
    final long[] pairs;

    /** Makes options that are all at their defaults. */
    public Options() {
        this(new long[0]);
    }

    private Options(long[] pairs) {
        this.pairs = pairs;
    }

    /**
     * Sets the number of distinct keys that are expected. By default it is a small guess.
     *
     * @param keys at least 1
     * @return the new options
     */
    public Options capacity(long keys) {
        return amount("capacity", keys);
    }

    /**
     * Sets the chance of a false positive, which is one in a billion by default.
     *
     * @param rate from 1e-24 to below 1
     * @return the new options
     */
    public Options errorRate(double rate) {
        return share("error_rate", rate);
    }

    /**
     * Caps the memory. Any two of the cap, the capacity and the rate decide the third.
     *
     * @param bytes at least 1
     * @return the new options
     */
    public Options maxBytes(long bytes) {
        return amount("max_bytes", bytes);
    }

    /**
     * Says whether a full filter grows, as it does by default, or throws {@link FullException}.
     *
     * @param grows whether it grows
     * @return the new options
     */
    public Options grow(boolean grows) {
        return flag("grow", grows);
    }

    /**
     * Lets a full Bloom filter that cannot grow go on at a rising error rate. It is not saved.
     *
     * @param overfills whether it goes on
     * @return the new options
     */
    public Options overfill(boolean overfills) {
        return with(Calls.OVERFILL, overfills ? 1 : 0);
    }

    /**
     * Sets the seed of the hash. A secret one keeps others from picking keys that collide.
     *
     * @param seed any number
     * @return the new options
     */
    public Options seed(long seed) {
        return with(Fields.indexOfOption("seed"), seed);
    }

    /**
     * Picks the filter's layout.
     *
     * @param layout the layout
     * @return the new options
     */
    public Options layout(Layout layout) {
        return word("structure", layout);
    }

    /**
     * Picks the funnel of a filter with {@link Layout#CLASSIC}. The default is UTF8, or LONG with
     * {@link KeyKind#INT}.
     *
     * @param funnel the funnel
     * @return the new options
     */
    public Options funnel(Funnel funnel) {
        return word("funnel", funnel);
    }

    /**
     * Gives the exact size of a filter with {@link Layout#CLASSIC}, with {@link #hashes}.
     *
     * @param bits at least 1
     * @return the new options
     */
    public Options bits(long bits) {
        return amount("bits", bits);
    }

    /**
     * Gives the bits that a key sets in a filter that is sized by {@link #bits}.
     *
     * @param hashes from 1 to 255
     * @return the new options
     */
    public Options hashes(int hashes) {
        return amount("hashes", hashes);
    }

    /**
     * Picks the key kind, which is {@link KeyKind#TEXT} by default.
     *
     * @param kind the key kind
     * @return the new options
     */
    public Options keys(KeyKind kind) {
        return word("keys", kind);
    }

    /**
     * Makes keys that differ only in letter case one key.
     *
     * @param ignores whether it does
     * @return the new options
     */
    public Options ignoreCase(boolean ignores) {
        return flag("ignore_case", ignores);
    }

    /**
     * For URLs: ignores the order of a query's parameters.
     *
     * @param sorts whether it does
     * @return the new options
     */
    public Options sortQuery(boolean sorts) {
        return flag("sort_query", sorts);
    }

    /**
     * For URLs: ignores parameters such as {@code utm_source}.
     *
     * @param drops whether it does
     * @return the new options
     */
    public Options dropTracking(boolean drops) {
        return flag("drop_tracking", drops);
    }

    /**
     * For URLs: also ignores fragments that start with {@code #!} or {@code #/}.
     *
     * @param drops whether it does
     * @return the new options
     */
    public Options dropRoutes(boolean drops) {
        return flag("drop_routes", drops);
    }

    /**
     * For URLs: takes text with white space in it for one URL too, and so cuts it at a {@code #}.
     *
     * @param takes whether it does
     * @return the new options
     */
    public Options anyLine(boolean takes) {
        return flag("any_line", takes);
    }

    /**
     * Makes the filter forget a key between this age and a quarter more.
     *
     * @param age whole seconds
     * @return the new options
     */
    public Options window(Duration age) {
        if (age.getNano() != 0) {
            throw new IllegalArgumentException("window must be whole seconds, and not " + age);
        }
        return amount("window", age.getSeconds());
    }

    /**
     * Makes the filter forget a key after so many new keys, or up to a quarter more.
     *
     * @param keys at least 1
     * @return the new options
     */
    public Options windowKeys(long keys) {
        return amount("window_keys", keys);
    }

    /**
     * With a window: makes every add restart its key's age.
     *
     * @param restarts whether it does
     * @return the new options
     */
    public Options refresh(boolean restarts) {
        return flag("refresh", restarts);
    }

    /**
     * Takes a text for a repeat if it is similar to an earlier one.
     *
     * @param compares whether it does
     * @return the new options
     */
    public Options near(boolean compares) {
        return flag("near", compares);
    }

    /**
     * As {@link #near}, from this similarity on. The default is 0.8.
     *
     * @param similarity from 0.5 to 1
     * @return the new options
     */
    public Options similarity(double similarity) {
        return share("similarity", similarity);
    }

    /**
     * Compares each line of a text by itself.
     *
     * @param compares whether it does
     * @return the new options
     */
    public Options paragraphs(boolean compares) {
        return flag("paragraphs", compares);
    }

    /**
     * Compares texts by their runs of so many words.
     *
     * @param words from 1 to 100
     * @return the new options
     */
    public Options ngram(int words) {
        return amount("ngram", words);
    }

    /**
     * With {@link #ngram}: a text matches if over this share of its runs were seen.
     *
     * @param share from 0 to 1
     * @return the new options
     */
    public Options overlap(double share) {
        return share("overlap", share == 0 ? ANY_OVERLAP : share);
    }

    /** To the library 0 means the default, so it is refused here. The same holds for a share. */
    private Options amount(String name, long value) {
        if (value < 1) {
            throw new IllegalArgumentException(name + " must be at least 1, and not " + value);
        }
        return with(Fields.indexOfOption(name), value);
    }

    private Options share(String name, double value) {
        if (!(value > 0)) {
            throw new IllegalArgumentException(name + " must be above 0, and not " + value);
        }
        return with(Fields.indexOfOption(name), Double.doubleToLongBits(value));
    }

    private Options flag(String name, boolean value) {
        return with(Fields.indexOfOption(name), value ? 1 : 0);
    }

    private Options word(String name, Enum<?> value) {
        return word(name, value.name().toLowerCase(Locale.ROOT));
    }

    Options word(String name, String value) {
        return with(Fields.indexOfOption(name), Fields.valueOfWord(name, value));
    }

    Options with(int index, long value) {
        long[] more = Arrays.copyOf(pairs, pairs.length + 2);
        more[pairs.length] = index;
        more[pairs.length + 1] = value;
        return new Options(more);
    }

    /** Those that are not saved, and so also apply to a set that was. */
    Options ofHandle() {
        Options kept = new Options();
        for (int i = 0; i < pairs.length; i += 2) {
            kept = pairs[i] == Calls.OVERFILL ? kept.with(Calls.OVERFILL, pairs[i + 1]) : kept;
        }
        return kept;
    }

    /** A rate that follows from a size may be far higher than the user thinks. */
    void requireChosenRate() {
        double rate = Calls.unchosenRate(pairs);
        if (rate != 0) {
            throw new IllegalArgumentException(
                    String.format(
                            "this size gives an error rate of %1$s, so up to that share of new keys"
                                    + " would be taken for repeats; give it more memory, or accept"
                                    + " that with errorRate(%1$s)",
                            rate));
        }
    }

    /** For the result of a call that took these options. */
    long explain(long result) {
        String refusal = result == Status.ARGUMENT ? Calls.refusal(pairs) : null;
        if (refusal != null) {
            throw new IllegalArgumentException(refusal);
        }
        return result;
    }
}
