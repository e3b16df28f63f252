/** One delivery, from its source to its commit: the phases, the counts, the rejects and the position. */
@NullMarked
package dev.sluice.delivery;

import org.jspecify.annotations.NullMarked;
