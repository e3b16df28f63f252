package dev.sluice.warehouse;

import dev.sluice.fault.Mistake;
import dev.sluice.warehouse.duckdb.DuckDb;
import dev.sluice.warehouse.mariadb.MariaDb;
import dev.sluice.warehouse.postgres.Postgres;
import java.nio.file.Path;

/** The databases that can be a warehouse. */
public final class Dialects {
    private Dialects() {}

    /** The dialect for the URL. A relative file in it starts at the folder. */
    public static Dialect of(Login login, Path folder) {
        String[] parts = login.url().split(":", 3);
        return switch (parts.length == 3 && parts[0].equals("jdbc") ? parts[1] : "") {
            case "duckdb" -> new DuckDb(login, folder);
            case "postgresql" -> new Postgres(login);
            case "mariadb", "mysql" -> new MariaDb(login);
            default ->
                throw new Mistake(
                        "the URL of the warehouse must start with jdbc:duckdb:, jdbc:postgresql:, jdbc:mariadb: or jdbc:mysql:");
        };
    }
}
