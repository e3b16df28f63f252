package dev.sluice.table;

/** What becomes of a value that breaks a rule of its field. */
public enum OnInvalid {
    REJECT,
    CLEAR,
    DEFAULT,
    FAIL
}
