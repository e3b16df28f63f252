package dev.sluice.format;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the first rows of a file or a sheet, before it is known which is the header. */
record Line(long number, List<@Nullable Object> cells) {
    static Line of(long number, @Nullable Object[] cells) {
        return new Line(number, Arrays.asList(cells));
    }

    static boolean isBlank(@Nullable Object cell) {
        return cell == null || (cell instanceof String text && text.isBlank());
    }

    static boolean areBlank(@Nullable Object[] cells) {
        for (Object cell : cells) {
            if (!isBlank(cell)) {
                return false;
            }
        }
        return true;
    }

    boolean has(int place) {
        return place < cells.size() && !isBlank(cells.get(place));
    }

    List<Object> filled() {
        return cells.stream().filter(cell -> !isBlank(cell)).toList();
    }
}
