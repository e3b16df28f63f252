/** Removes old rejects, run logs and loaded files, as far as the project asks for it. */
@NullMarked
package dev.sluice.retention;

import org.jspecify.annotations.NullMarked;
