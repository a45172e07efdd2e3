// Prints each line of its input that no earlier run has printed. The tool can share its state.
//     java -cp bitsift.jar Dedup.java seen.bsf < urls.txt

import static java.nio.charset.StandardCharsets.UTF_8;

import bitsift.BloomFilter;
import bitsift.Mode;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.nio.file.Path;

public final class Dedup {
    private Dedup() {}

    public static void main(String[] arguments) throws IOException {
        // A decoder of its own refuses bytes that are not UTF-8, which would else all be one key.
        var in = new BufferedReader(new InputStreamReader(System.in, UTF_8.newDecoder()));
        // System.out would hide a failed write.
        var out =
                new BufferedWriter(
                        new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));
        try (BloomFilter seen = BloomFilter.open(Path.of(arguments[0]), Mode.CREATE)) {
            for (String line; (line = in.readLine()) != null; ) {
                if (seen.put(line)) {
                    out.write(line + "\n");
                }
            }
            // In this order, a crash can repeat lines but lose none.
            out.flush();
            seen.commit();
        }
    }
}
