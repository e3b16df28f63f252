/** The kinds of failure that end a command or a delivery. A faulty record is not one: it is a reject. */
@NullMarked
package dev.sluice.fault;

import org.jspecify.annotations.NullMarked;
