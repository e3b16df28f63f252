/** The embedded DuckDB, loaded by its appender. */
@NullMarked
package dev.sluice.warehouse.duckdb;

import org.jspecify.annotations.NullMarked;
