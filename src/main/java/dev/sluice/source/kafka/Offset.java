package dev.sluice.source.kafka;

/**
 * A partition's position, stored as {@code 42@ID}.
 *
 * @param next the first offset that is not loaded
 * @param topicId tells the topic from a later one of the same name, in which the offset would mean something else
 */
record Offset(long next, String topicId) {
    static final char SEPARATOR = '@';

    Offset at(long other) {
        return new Offset(other, topicId);
    }

    String text() {
        return Long.toString(next) + SEPARATOR + topicId;
    }
}
