/** What the service shows on its HTTP port. */
@NullMarked
package dev.sluice.console;

import org.jspecify.annotations.NullMarked;
