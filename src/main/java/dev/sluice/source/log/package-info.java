/** {@code etl:tail}: follows the logs of a folder, and knows each by its content, whatever rotation does to it. */
@NullMarked
package dev.sluice.source.log;

import org.jspecify.annotations.NullMarked;
