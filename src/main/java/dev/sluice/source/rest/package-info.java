/** {@code etl:fetch}: the pages of a REST API. */
@NullMarked
package dev.sluice.source.rest;

import org.jspecify.annotations.NullMarked;
