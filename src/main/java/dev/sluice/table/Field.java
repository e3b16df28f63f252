package dev.sluice.table;

import dev.sluice.record.Type;

public record Field(String name, Type type) {}
