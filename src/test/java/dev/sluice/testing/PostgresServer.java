package dev.sluice.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** A private PostgreSQL on a free loopback port, which asks for a password. */
public final class PostgresServer implements DatabaseServer, AutoCloseable {
    private static final String PASSWORD = "sluice-test-password";
    private static PostgresServer shared;

    private final Path folder = Machine.newFolder("sluice-postgres-");
    private final int port = Machine.freePort();
    private final AtomicInteger databases = new AtomicInteger();

    /** A server of the test's own, which it may stop and start. */
    public PostgresServer() {
        try {
            Files.writeString(folder.resolve("password"), PASSWORD);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (Machine.isRoot()) {
            Machine.run(folder, List.of("chown", "-R", "postgres", "."));
        }
        tool("initdb", "-Upostgres", "-Amd5", "--pwfile=password", "-EUTF8", "--no-locale", "-N", "data");
        start();
    }

    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = new PostgresServer();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        return shared;
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public TestDatabase newDatabase() {
        String name = "db" + databases.incrementAndGet();
        database("postgres").execute("create database " + name + " strategy file_copy");
        return database(name);
    }

    @Override
    public void start() {
        String settings =
                "-p " + port + " -k " + folder + " -c listen_addresses=127.0.0.1 -c wal_level=logical -c fsync=off"
                        + " -c max_replication_slots=100 -c max_wal_senders=20 -c max_connections=200";
        tool("pg_ctl", "-Ddata", "-llog", "-w", "-o", settings, "start");
    }

    @Override
    public void stop() {
        tool("pg_ctl", "-Ddata", "-mimmediate", "stop");
    }

    @Override
    public void close() {
        if (Files.exists(folder.resolve("data/postmaster.pid"))) {
            stop();
        }
        Machine.run(folder.getParent(), List.of("rm", "-rf", folder.toString()));
    }

    private TestDatabase database(String name) {
        return new TestDatabase("jdbc:postgresql://127.0.0.1:" + port + "/" + name, "postgres", PASSWORD);
    }

    private void tool(String name, String... arguments) {
        List<String> command =
                new ArrayList<>(Machine.isRoot() ? List.of("runuser", "-u", "postgres", "--") : List.of());
        command.add(program(name));
        command.addAll(List.of(arguments));
        Machine.run(folder, command);
    }

    /** Debian keeps the server's programs off the PATH. */
    private static String program(String name) {
        File[] versions = Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
        return Arrays.stream(versions)
                .map(version -> new File(version, "bin/" + name))
                .filter(File::canExecute)
                .map(File::toString)
                .findFirst()
                .orElse(name);
    }
}
