/** What people are told of, who is told, and how repeats are folded. Sending is left to {@code camel}. */
@NullMarked
package dev.sluice.alert;

import org.jspecify.annotations.NullMarked;
