/** The {@code etl:} component, the loading of routes, and what makes stock consumers safe. */
@NullMarked
package dev.sluice.camel;

import org.jspecify.annotations.NullMarked;
