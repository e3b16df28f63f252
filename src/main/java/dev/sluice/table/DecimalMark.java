package dev.sluice.table;

/** The sign between a number's whole part and its fraction. */
enum DecimalMark {
    POINT,
    COMMA
}
