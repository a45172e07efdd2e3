package bitsift;

/** One more key would break a filter's error rate, or take a set past its limit. */
public final class FullException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    /** The answers for the keys that a batch had dealt with. */
    private boolean[] answers = {};

    FullException(String message) {
        super(message);
    }

    FullException withAnswers(boolean[] done) {
        answers = done;
        return this;
    }

    /**
     * Tells how far a batch came. Those keys stay added, so they would not be called new again.
     *
     * @return the answers for the leading keys that the batch dealt with before it failed
     */
    public boolean[] answers() {
        return answers.clone();
    }
}
