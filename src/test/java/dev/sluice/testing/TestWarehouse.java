package dev.sluice.testing;

/** The databases that tests load. A server starts when it is first asked for, and stops with the JVM. */
public enum TestWarehouse {
    DUCKDB,
    POSTGRESQL;

    /** The lines of {@code application.properties} that name a new, empty warehouse. */
    public String newDatabase() {
        return switch (this) {
            case DUCKDB -> "";
            case POSTGRESQL -> PostgresServer.shared().newDatabase().properties("sluice.warehouse");
        };
    }
}
