/** Readers that turn bytes into batches. */
@NullMarked
package dev.sluice.format;

import org.jspecify.annotations.NullMarked;
