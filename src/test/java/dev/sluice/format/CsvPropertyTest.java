package dev.sluice.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CsvPropertyTest {
    private static final List<String> PIECES =
            List.of("a", "word", "12", "3.5", " ", ",", ";", "\t", "|", "\"", "\n", "\r\n", "é", "金", "😀");

    private final Random random = new Random(20240601);

    @Test
    void anyTableInAnyDialectReadsBackTheSame() {
        for (int round = 0; round < 300; round++) {
            List<String> names = names(2 + random.nextInt(6));
            List<List<Object>> rows = new ArrayList<>();
            for (int id = random.nextInt(round % 20 == 0 ? 3000 : 20); id > 0; id--) {
                List<Object> row = new ArrayList<>(List.of("r" + id));
                names.stream().skip(1).forEach(name -> row.add(value()));
                rows.add(row);
            }
            String delimiter = pick(List.of(",", ";", "\t", "|"));
            String end = pick(List.of("", delimiter)) + pick(List.of("\n", "\r\n", "\r"));
            boolean quotesAll = random.nextBoolean();
            StringBuilder text = new StringBuilder(pick(List.of("", "\uFEFF")) + pick(List.of("", "Report" + end)));
            text.append(line(names, delimiter, quotesAll)).append(end);
            rows.forEach(row -> text.append(line(row, delimiter, quotesAll)).append(end));

            Read read = Read.csv(text.toString(), random.nextBoolean() ? names.toArray(String[]::new) : new String[0]);

            assertThat(read.columns()).as("%s", text).isEqualTo(names);
            assertThat(read.rows()).as("%s", text).isEqualTo(rows);
            assertThat(read.broken()).isEmpty();
        }
    }

    @Test
    void everySpoiltLineIsRejectedAndNoOther() {
        for (int round = 0; round < 50; round++) {
            StringBuilder text = new StringBuilder("id,name,note\n");
            List<String> sound = new ArrayList<>();
            List<String> spoilt = new ArrayList<>();
            for (int number = 2; number < 1002; number++) {
                boolean isSpoilt = random.nextInt(50) == 0;
                String line = number
                        + pick(
                                isSpoilt
                                        ? List.of(",\"a,b", ",a,\"b", ",a", ",a,b,c", ",\"a\"x,b")
                                        : List.of(",a,b", ",a,", ",a,b", ",\"a, b\",c", ",a,\"\""));
                (isSpoilt ? spoilt : sound).add(isSpoilt ? number + " " + line : "" + number);
                text.append(line).append('\n');
            }
            Read read = Read.csv(text.toString());
            assertThat(read.rejects()).isEqualTo(spoilt);
            assertThat(read.positions()).isEqualTo(sound);
        }
    }

    private static List<String> names(int width) {
        return IntStream.range(0, width).mapToObj(column -> "c" + column).toList();
    }

    private String value() {
        return IntStream.range(0, random.nextInt(5))
                .mapToObj(piece -> pick(PIECES))
                .collect(Collectors.joining());
    }

    private static String line(List<?> values, String delimiter, boolean quotesAll) {
        return values.stream()
                .map(Object::toString)
                .map(value -> quotesAll || value.contains(delimiter) || value.matches("(?s).*[\"\n].*")
                        ? '"' + value.replace("\"", "\"\"") + '"'
                        : value)
                .collect(Collectors.joining(delimiter));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
