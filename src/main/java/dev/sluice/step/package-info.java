/** The steps between a source and its load. */
@NullMarked
package dev.sluice.step;

import org.jspecify.annotations.NullMarked;
