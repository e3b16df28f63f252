package dev.sluice.promise;

import static java.util.stream.Collectors.joining;

import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The records with the ids from {@code first} to {@code last}. A record's id decides all its values. */
record Numbers(int first, int last) {
    private static final int BUCKET_SIZE = 500;

    static int bucket(int id) {
        return id / BUCKET_SIZE;
    }

    /** Some break a field's limit, which is tried as rows stream, and some a rule, which the warehouse tries. */
    static int qty(int id) {
        return id % 97 == 0 ? -1 : id % 89 == 0 ? 0 : 1 + id % 7;
    }

    static boolean isValid(int id) {
        return qty(id) > 0;
    }

    static String json(int id) {
        return "{\"id\":" + id + ",\"bucket\":" + bucket(id) + ",\"qty\":" + qty(id) + "}";
    }

    static String csv(int id) {
        return id + "," + bucket(id) + "," + qty(id);
    }

    IntStream ids() {
        return IntStream.rangeClosed(first, last);
    }

    String joined(IntFunction<String> record, String separator) {
        return ids().mapToObj(record).collect(joining(separator));
    }
}
