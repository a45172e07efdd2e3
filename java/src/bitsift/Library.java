package bitsift;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Loads the native library from the jar, by way of a private temporary folder. */
final class Library {
    private static final String PLATFORM =
            System.getProperty("os.name") + "-" + System.getProperty("os.arch");

    private Library() {}

    static void load() {
        try {
            loadFrom(Files.createTempDirectory("bitsift").toAbsolutePath());
        } catch (IOException | UnsatisfiedLinkError cause) {
            String message =
                    "bitsift cannot load its native library. The jar must have been built for "
                            + PLATFORM
                            + " and its C library, and java.io.tmpdir must be a folder from which"
                            + " programs may run: "
                            + cause;
            throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(message).initCause(cause);
        }
    }

    /** The first file is bitsift's own, which finds those that it needs beside it. */
    private static void loadFrom(Path folder) throws IOException {
        List<String> names = List.of();
        try (InputStream index = resource("files.txt")) {
            names = new String(index.readAllBytes(), UTF_8).lines().toList();
            for (String name : names) {
                try (InputStream file = resource(name)) {
                    Files.copy(file, folder.resolve(name));
                }
            }
            System.load(folder.resolve(names.get(0)).toString());
        } finally {
            for (String name : names) {
                Files.deleteIfExists(folder.resolve(name));
            }
            Files.delete(folder);
        }
    }

    private static InputStream resource(String name) throws IOException {
        String path = "native/" + PLATFORM + "/" + name;
        InputStream stream = Library.class.getResourceAsStream(path);
        if (stream == null) {
            throw new IOException("the jar has no bitsift/" + path);
        }
        return stream;
    }
}
