package dev.sluice.ship;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A committed file that is made from the code. {@code -Dsluice.rewrite=true} writes it anew. */
final class Generated {
    private Generated() {}

    static void requireCurrent(Path file, String text) throws IOException {
        if (Boolean.getBoolean("sluice.rewrite")) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, text);
        }
        assertThat(file)
                .as("rewrite it with ./mvnw test -Dtest='ReferenceTest,SchemasTest' -Dsluice.rewrite=true")
                .hasContent(text);
    }
}
