package dev.sluice.delivery;

/** A lane's rows in the warehouse, before they are merged. */
public final class Staging {}
