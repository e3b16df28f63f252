/** Types, schemas, rows and batches: what flows from a source to a table. */
@NullMarked
package dev.sluice.record;

import org.jspecify.annotations.NullMarked;
