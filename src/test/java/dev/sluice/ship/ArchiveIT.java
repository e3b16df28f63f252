package dev.sluice.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Machine;
import dev.sluice.testing.TestProject;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveIT {
    @TempDir
    Path folder;

    @Test
    void unpackedAnywhereItRunsAProjectWithTheUsersDriverAndBean() throws Exception {
        Path home = Files.createDirectory(folder.resolve("some where"));
        try (DirectoryStream<Path> archives =
                Files.newDirectoryStream(Path.of("target").toAbsolutePath(), "sluice-*.tar.gz")) {
            Machine.run(home, List.of("tar", "xzf", archives.iterator().next().toString(), "--strip-components=1"));
        }
        String sluice = Files.createSymbolicLink(folder.resolve("sluice"), home.resolve("bin/sluice"))
                .toString();
        Machine.run(folder, List.of("env", "SLUICE_JAVA_OPTS=-Djava.io.tmpdir=" + folder, sluice, "demo"));

        Path lib = Files.createDirectory(home.resolve("lib"));
        Files.copy(
                Path.of(org.h2.Driver.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                lib.resolve("h2.jar"));
        Path source = Files.writeString(folder.resolve("Grader.java"), """
                public class Grader {
                    public java.util.Map<String, Object> grade(java.util.Map<String, Object> record) {
                        return java.util.Map.of("grade", "gold");
                    }
                }""");
        tool("javac", source.toString());
        tool("jar", "cf", lib.resolve("beans.jar").toString(), "-C", folder.toString(), "Grader.class");

        try (TestProject project = new TestProject()) {
            project.set("sluice.connections.other.url=jdbc:h2:mem:");
            project.routeYaml("beans", "- beans: [{name: grader, type: Grader}]");
            project.routeFrom(
                    "direct:copy", "copy", "extract:other?query=select 7 as id", "each?uri=bean:grader", "load:copied");
            Machine.run(project.folder(), List.of(sluice, "run", "copy"));
            assertThat(project.rows("select id, grade from copied")).containsExactly("7,gold");
        }
    }

    private static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
