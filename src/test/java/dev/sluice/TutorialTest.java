package dev.sluice;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Does what the tutorial says, word for word. In its output, a line of three dots stands for any lines. */
class TutorialTest {
    private static final Pattern BLOCK = Pattern.compile("(?s)(?:Save this as `([^`]+)`:\\s+)?```\\w+\n(.*?)```");
    private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|\\S+");

    @Test
    void everyCommandPrintsWhatThePageShows() throws IOException {
        List<MatchResult> blocks = BLOCK.matcher(Files.readString(Path.of("docs/tutorial.md")))
                .results()
                .toList();
        assertThat(blocks).hasSizeGreaterThan(5);
        try (TestProject project = new TestProject()) {
            for (MatchResult block : blocks) {
                if (block.group(1) != null) {
                    project.write(block.group(1), block.group(2));
                } else {
                    Pattern.compile("(?m)^\\$ sluice ")
                            .splitAsStream(block.group(2))
                            .skip(1)
                            .forEach(shown -> run(project, shown));
                }
            }
        }
    }

    private static void run(TestProject project, String shown) {
        Object[] words = WORD.matcher(shown.lines().findFirst().orElseThrow())
                .results()
                .map(word -> word.group(1) == null ? word.group() : word.group(1))
                .toArray();
        String output = shown.lines()
                .skip(1)
                .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line) + "\\R")
                .collect(joining());
        assertThat(project.sluice(words).exitsWith(0).out()).matches(output);
    }
}
