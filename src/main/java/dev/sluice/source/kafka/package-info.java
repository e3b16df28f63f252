/** Kafka topics as a stream whose offsets commit with the rows, and the formats of their messages. */
@NullMarked
package dev.sluice.source.kafka;

import org.jspecify.annotations.NullMarked;
