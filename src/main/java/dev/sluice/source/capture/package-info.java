/** Change capture: Debezium's engine reads a database's log, and whole transactions commit with their position. */
@NullMarked
package dev.sluice.source.capture;

import org.jspecify.annotations.NullMarked;
