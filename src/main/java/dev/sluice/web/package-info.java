/** The service's HTTP server, and who may use it. */
@NullMarked
package dev.sluice.web;

import org.jspecify.annotations.NullMarked;
