package dev.sluice.project;

import dev.sluice.fault.Mistake;
import dev.sluice.option.Option;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.SysPropConfigSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** A project's {@code application.properties}, under the environment and system properties, as Quarkus reads it. */
public final class Settings {
    public static final String FILE = "application.properties";

    /** With a separator before it, which keeps out the shell's PWD. */
    private static final Pattern SECRET_NAME = Pattern.compile("(?i)[._-].*" + Secrets.NAME + "$");

    private static final Pattern WEBHOOK = Pattern.compile("https?://[^/?\\s]+/[^?\\s]+");
    private static final int FILE_ORDINAL = 260;

    private final SmallRyeConfig config;

    Settings(Path folder) {
        SmallRyeConfigBuilder builder = new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withSources(new SysPropConfigSource(), new EnvConfigSource(System.getenv(), EnvConfigSource.ORDINAL));
        Path file = folder.resolve(FILE);
        try {
            if (Files.exists(file)) {
                builder.withSources(new PropertiesConfigSource(file.toUri().toURL(), FILE_ORDINAL));
            }
        } catch (IOException e) {
            throw new Mistake("cannot read " + file + ": " + e.getMessage(), e);
        }
        config = builder.build();
    }

    /** The file alone, if there is one. */
    public Optional<ConfigSource> file() {
        return StreamSupport.stream(config.getConfigSources().spliterator(), false)
                .filter(source -> source.getOrdinal() == FILE_ORDINAL)
                .findFirst();
    }

    /** The value of the option whose name is the whole key, else its default. */
    public <T> Optional<T> find(Option<T> option) {
        try {
            return find(option.name())
                    .or(() -> Optional.ofNullable(option.fallback()))
                    .map(option::parse);
        } catch (Mistake e) {
            throw e.at(FILE);
        }
    }

    public <T> T get(Option<T> option) {
        return find(option).orElseThrow(() -> new Mistake(option.name() + " is not set").at(FILE));
    }

    public Optional<String> find(String key) {
        try {
            return Optional.ofNullable(config.getConfigValue(key).getRawValue())
                    .filter(raw -> !raw.isEmpty())
                    .map(raw -> config.getValue(key, String.class));
        } catch (NoSuchElementException e) {
            throw new Mistake(key + " refers to a variable that is not set", e).at(FILE);
        }
    }

    public Iterable<String> keys() {
        return config.getPropertyNames();
    }

    /** The values of all settings whose names say that they are secret, and alerts' URLs, whose paths are. */
    List<String> secretValues() {
        return StreamSupport.stream(config.getPropertyNames().spliterator(), false)
                .flatMap(name -> {
                    if (SECRET_NAME.matcher(name).find()) {
                        return Stream.ofNullable(config.getConfigValue(name).getValue());
                    }
                    return name.startsWith("sluice.alerts.")
                            ? WEBHOOK.matcher(String.valueOf(
                                            config.getConfigValue(name).getValue()))
                                    .results()
                                    .map(MatchResult::group)
                            : Stream.empty();
                })
                .toList();
    }
}
