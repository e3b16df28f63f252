package dev.sluice.record;

public record Column(String name, Type type) {}
