package bitsift;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The library's tables of a set's options, and of what is told of a set. */
final class Fields {
    // As bitsift_field_type.
    private static final int RATE = 2;
    private static final int WORD = 3;
    private static final int BOOLEAN = 4;

    private record Field(String name, int type, List<String> words) {}

    private static final List<Field> OPTIONS = readTable(Calls.OPTION_FIELDS);
    private static final List<Field> INFO = readTable(Calls.INFO_FIELDS);

    private Fields() {}

    private static List<Field> readTable(int table) {
        List<Field> fields = new ArrayList<>();
        for (int i = 0; Calls.fieldName(table, i) != null; i++) {
            int type = Calls.fieldType(table, i);
            List<String> words = new ArrayList<>();
            while (type == WORD && Calls.fieldWord(table, i, words.size()) != null) {
                words.add(Calls.fieldWord(table, i, words.size()));
            }
            fields.add(new Field(Calls.fieldName(table, i), type, words));
        }
        return fields;
    }

    static int indexOfOption(String name) {
        return OPTIONS.stream().map(Field::name).toList().indexOf(name);
    }

    static int valueOfWord(String option, String word) {
        return OPTIONS.get(indexOfOption(option)).words.indexOf(word);
    }

    /** Under the set's lock. */
    static Map<String, Object> describe(long set) {
        long[] values = Calls.describe(set);
        Map<String, Object> info = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            info.put(INFO.get(i).name, objectFor(INFO.get(i), values[i]));
        }
        return Collections.unmodifiableMap(info);
    }

    private static Object objectFor(Field field, long value) {
        return switch (field.type) {
            case RATE -> Double.longBitsToDouble(value);
            case WORD -> field.words.get((int) value);
            case BOOLEAN -> value != 0;
            default -> value;
        };
    }
}
