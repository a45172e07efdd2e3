package bitsift;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Native;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** The library's statuses as exceptions. java/native/constants.c checks their numbers. */
final class Status {
    @Native static final int ARGUMENT = -1;
    @Native static final int MEMORY = -2;
    @Native static final int TOO_LARGE = -3;
    @Native static final int FULL = -4;
    @Native static final int KEY = -5;
    @Native static final int RANGE = -6;
    @Native static final int MISMATCH = -7;
    @Native static final int UNSUPPORTED = -8;
    @Native static final int ALLOWLIST_FULL = -9;
    @Native static final int FORMAT = -11;
    @Native static final int NEWER = -12;
    @Native static final int DAMAGED = -13;
    @Native static final int EXISTS = -14;
    @Native static final int LOCKED = -15;
    @Native static final int READ_ONLY = -16;

    private static final String OTHER_FORMATS =
            "; an empty file is no set, what Guava's writeTo wrote needs readFrom with a Funnel,"
                    + " and what an ObjectOutputStream wrote needs an ObjectInputStream";
    @Native private static final int ENOENT = 2;
    @Native private static final int EACCES = 13;
    private static final int MOST_QUOTED_CHARACTERS = 200;

    private Status() {}

    /** Passes on a result that is no failure. */
    static long check(long result) {
        return check(result, null);
    }

    /** `file` is the set's, or null. */
    static long check(long result, Path file) {
        if (result < 0) {
            throw failure((int) result, file);
        }
        return result;
    }

    /** The same for a method that declares IOException. */
    static long checkInputOutput(long result, Path file) throws IOException {
        if (result < 0 && isOfInputOutput((int) result)) {
            throw inputOutputFailure((int) result, file);
        }
        return check(result, file);
    }

    static RuntimeException failure(int code, Path file) {
        if (isOfInputOutput(code)) {
            return new UncheckedIOException(inputOutputFailure(code, file));
        }
        if (code == READ_ONLY) {
            return failureWithText(code, textOf(code) + "; open it with Mode.WRITE");
        }
        return failureWithText(code, textOf(code));
    }

    /** It throws those that are errors itself. */
    static RuntimeException failureWithText(int code, String text) {
        return switch (code) {
            case MEMORY -> throw new OutOfMemoryError("bitsift: " + text + " outside the heap");
            case Calls.NO_STACK -> throw new StackOverflowError("bitsift: " + text);
            case ARGUMENT, KEY, RANGE, MISMATCH -> new IllegalArgumentException(text);
            case TOO_LARGE, FULL, ALLOWLIST_FULL -> new FullException(text);
            case UNSUPPORTED, READ_ONLY -> new UnsupportedOperationException(text);
            default -> new IllegalStateException(text);
        };
    }

    static String textOf(int code) {
        return new String(Calls.statusBytes(code), UTF_8);
    }

    private static boolean isOfInputOutput(int code) {
        return code <= Calls.BELOW_ERRNO || code <= FORMAT && code >= LOCKED;
    }

    private static IOException inputOutputFailure(int code, Path file) {
        String text = textOf(code);
        String name = file == null ? null : file.toString();
        String subject = file == null ? "" : quoted(file) + ": ";
        return switch (code) {
            case FORMAT -> new DamagedException(subject + text + OTHER_FORMATS);
            case NEWER, DAMAGED -> new DamagedException(subject + text);
            case EXISTS ->
                    new FileAlreadyExistsException(name, null, "save(file, true) replaces a set");
            case Calls.BELOW_ERRNO - ENOENT -> new NoSuchFileException(name, null, text);
            case Calls.BELOW_ERRNO - EACCES -> new AccessDeniedException(name, null, text);
            default -> new FileSystemException(name, null, text);
        };
    }

    /** For a message, which may go into a log: short, and with no control characters. */
    static String quoted(Object value) {
        String text = value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
        StringBuilder result = new StringBuilder("\"");
        for (int i = 0; i < Math.min(text.length(), MOST_QUOTED_CHARACTERS); i++) {
            char c = text.charAt(i);
            result.append(Character.isISOControl(c) ? String.format("\\u%04x", (int) c) : c);
        }
        return result.append(text.length() > MOST_QUOTED_CHARACTERS ? "...\"" : "\"").toString();
    }
}
