package dev.sluice.delivery;

/** A source's columns, or a table's, are no longer what they were. */
public record SchemaChange(String table, String message) {}
