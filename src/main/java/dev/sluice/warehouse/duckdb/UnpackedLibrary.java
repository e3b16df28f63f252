package dev.sluice.warehouse.duckdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The driver may unpack its library, of 54 MB, into the temporary folder, where each crash would leave a copy. */
final class UnpackedLibrary {
    private static final Pattern NAME = Pattern.compile("/libduckdb_java\\d+\\.so$");

    private UnpackedLibrary() {}

    /** Once it is loaded, Linux keeps it for this process without a name. */
    static void unlink() {
        try {
            for (String mapping : Files.readAllLines(Path.of("/proc/self/maps"), ISO_8859_1)) {
                if (mapping.contains("libduckdb") && NAME.matcher(mapping).find()) {
                    Files.deleteIfExists(Path.of(mapping.substring(mapping.indexOf('/'))));
                }
            }
        } catch (IOException | InvalidPathException e) {
            // The driver removes it at a clean exit.
        }
    }
}
