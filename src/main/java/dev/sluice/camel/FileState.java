package dev.sluice.camel;

import java.nio.file.attribute.FileTime;
import org.jspecify.annotations.Nullable;

/** What changes when a file is written to or replaced. */
record FileState(long size, FileTime modified, @Nullable Object identity) {}
