/** Table files, and the rules compiled from them. */
@NullMarked
package dev.sluice.table;

import org.jspecify.annotations.NullMarked;
