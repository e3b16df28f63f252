/** A user's folder: its settings, its table files and its connections. */
@NullMarked
package dev.sluice.project;

import org.jspecify.annotations.NullMarked;
