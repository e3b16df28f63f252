package dev.sluice.record;

/** A record that could not be split into values, such as a line with too few fields. It is always a reject. */
public record Broken(String position, String text, String rule, String message) {}
