/** One dialect for each database, behind one contract. */
@NullMarked
package dev.sluice.warehouse;

import org.jspecify.annotations.NullMarked;
