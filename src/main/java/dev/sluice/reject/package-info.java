/** Rejects on their way back: out to the business as a workbook, and through their route again. */
@NullMarked
package dev.sluice.reject;

import org.jspecify.annotations.NullMarked;
