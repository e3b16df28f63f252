package dev.sluice.record;

/**
 * A value that its source holds but that means nothing, such as a workbook's {@code #DIV/0!}. It is invalid for
 * every type.
 *
 * @param why completes "the value is …", for example "an error cell"
 */
public record Unreadable(String text, String why) {
    @Override
    public String toString() {
        return text;
    }
}
