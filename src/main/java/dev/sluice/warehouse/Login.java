package dev.sluice.warehouse;

import java.time.ZoneId;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a database.
 *
 * @param name the connection's name in the project, which messages show in place of the URL
 * @param zone the zone of day boundaries in its SQL, and of its times without an offset
 */
public record Login(
        String name,
        String url,
        @Nullable String username,
        @Nullable String password,
        ZoneId zone) {

    /** The user and password, as JDBC drivers take them. */
    public Properties properties() {
        Properties properties = new Properties();
        if (username != null) {
            properties.setProperty("user", username);
        }
        if (password != null) {
            properties.setProperty("password", password);
        }
        return properties;
    }

    /** The URL may hold a password too, so neither is shown. */
    @Override
    public String toString() {
        return name;
    }
}
