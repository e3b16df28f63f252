/** Where deliveries come from, and the position of each. */
@NullMarked
package dev.sluice.source;

import org.jspecify.annotations.NullMarked;
