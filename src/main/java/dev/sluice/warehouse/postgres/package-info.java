/** PostgreSQL, loaded by binary COPY. */
@NullMarked
package dev.sluice.warehouse.postgres;

import org.jspecify.annotations.NullMarked;
