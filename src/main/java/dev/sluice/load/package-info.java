/** The ends of a delivery: load modes and summaries. */
@NullMarked
package dev.sluice.load;

import org.jspecify.annotations.NullMarked;
