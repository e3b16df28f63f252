/** Getting to know a source: what its columns hold, and a first route and table file for it. */
@NullMarked
package dev.sluice.profile;

import org.jspecify.annotations.NullMarked;
