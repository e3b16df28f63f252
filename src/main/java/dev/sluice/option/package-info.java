/** Options, each declared once for its checks, its suggestions and its reference. */
@NullMarked
package dev.sluice.option;

import org.jspecify.annotations.NullMarked;
