/** The commands. Each starts only what it needs, and takes its streams and its Camel from outside. */
@NullMarked
package dev.sluice.cli;

import org.jspecify.annotations.NullMarked;
