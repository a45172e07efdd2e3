import bitsift.Bitmap;
import bitsift.BloomFilter;
import bitsift.Guard;
import bitsift.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Closes nothing: Forgetful filters|bitmaps|guards|writer|exit */
public final class Forgetful {
    private static final int ROUNDS = 400;

    private Forgetful() {}

    private static void forgetAWriter() throws IOException {
        BloomFilter.open(Path.of("seen.bsf"), Mode.CREATE).put("lost");
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments[0].equals("writer") || arguments[0].equals("exit")) {
            forgetAWriter();
            if (arguments[0].equals("writer")) {
                BloomFilter.open(Path.of("seen.bsf"), Mode.WRITE).close();
            }
            return;
        }
        long[] words = new long[2_750_000];
        Arrays.fill(words, 0x5555555555555555L);
        for (int round = 0; round < ROUNDS; round++) {
            switch (arguments[0]) {
                case "filters" -> BloomFilter.create(4_000_000).put("a");
                case "guards" ->
                        new Guard<>(BloomFilter.create(4_000_000), key -> key, List::of).get("a");
                default -> Bitmap.valueOf(words);
            }
        }
        System.out.print(Files.readString(Path.of("/proc/self/status")));
    }
}
