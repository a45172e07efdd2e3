package bitsift;

import java.io.IOException;

/** The data is damaged, cut short, of another format, or from a later version of bitsift. */
public final class DamagedException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedException(String message) {
        super(message);
    }
}
