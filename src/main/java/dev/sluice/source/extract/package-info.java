/** {@code etl:extract}: a table or a query, read whole, by business date, or past a watermark. */
@NullMarked
package dev.sluice.source.extract;

import org.jspecify.annotations.NullMarked;
