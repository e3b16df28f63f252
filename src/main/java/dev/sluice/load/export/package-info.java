/** {@code etl:export}: deliveries that end in files, which come into view only after the commit. */
@NullMarked
package dev.sluice.load.export;

import org.jspecify.annotations.NullMarked;
