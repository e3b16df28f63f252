package dev.sluice.testing;

/** A database server that belongs to the tests. */
public interface DatabaseServer {
    int port();

    TestDatabase newDatabase();

    void start();

    /** Stops it as a crash would. */
    void stop();
}
