package dev.sluice.alert;

/** From the least urgent to the most. */
public enum Level {
    INFO,
    WARNING,
    ERROR
}
