/** Events that are pushed over HTTP, many requests to a commit. */
@NullMarked
package dev.sluice.source.push;

import org.jspecify.annotations.NullMarked;
