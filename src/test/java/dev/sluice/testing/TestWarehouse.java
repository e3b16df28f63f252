package dev.sluice.testing;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The databases that tests load. A server starts when it is first asked for, and stops with the JVM. */
public enum TestWarehouse {
    DUCKDB,
    POSTGRESQL,
    MARIADB;

    private static final Pattern TEXT_OR_NAME = Pattern.compile("'[^']*'|\"((?:[^\"]|\"\")*)\"");

    /** Standard SQL with its quoted names as this warehouse writes them. */
    public String quoting(String sql) {
        if (this != MARIADB) {
            return sql;
        }
        return TEXT_OR_NAME
                .matcher(sql)
                .replaceAll(token -> Matcher.quoteReplacement(
                        token.group(1) == null
                                ? token.group()
                                : "`" + token.group(1).replace("\"\"", "\"") + "`"));
    }

    /** The lines of {@code application.properties} that name a new, empty warehouse. */
    public String newDatabase() {
        return switch (this) {
            case DUCKDB -> "";
            case POSTGRESQL -> PostgresServer.shared().newDatabase().properties("sluice.warehouse");
            case MARIADB -> MariaDbServer.shared().newDatabase().properties("sluice.warehouse");
        };
    }
}
