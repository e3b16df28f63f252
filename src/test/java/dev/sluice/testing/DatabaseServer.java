package dev.sluice.testing;

/** A database server that belongs to the tests. */
public interface DatabaseServer {
    int port();

    TestDatabase newDatabase();

    void start();

    /** It can write to no file, as on a full disk, until it is stopped and started. It may end by itself. */
    void fillDisk();

    /** Stops it as a crash would. */
    void stop();
}
