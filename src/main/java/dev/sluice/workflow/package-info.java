/** Workflows: routes run in order for a business date, on a schedule, with a log from which they resume. */
@NullMarked
package dev.sluice.workflow;

import org.jspecify.annotations.NullMarked;
