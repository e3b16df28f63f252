package dev.sluice.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A private MariaDB on a free loopback port, which asks for a password and logs changes by row. */
public final class MariaDbServer implements DatabaseServer, AutoCloseable {
    private static final String USER = "sluice";
    private static final String PASSWORD = "sluice-test-password";
    private static final Duration LONGEST_START = Duration.ofMinutes(2);
    private static MariaDbServer shared;

    private final Path folder = Machine.newFolder("sluice-mariadb-");
    private final int port = Machine.freePort();
    private final AtomicInteger databases = new AtomicInteger();
    private Process process;

    /** A server of the test's own, which it may stop and start. */
    public MariaDbServer() {
        try {
            Files.writeString(folder.resolve("login.sql"), """
                    set sql_log_bin = 0;
                    grant all on *.* to %s@'127.0.0.1' identified by '%s' with grant option;
                    """.formatted(USER, PASSWORD));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Machine.run(folder, command("mariadb-install-db", "--skip-test-db"));
        start();
    }

    public static synchronized MariaDbServer shared() {
        if (shared == null) {
            shared = new MariaDbServer();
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
        database("").execute("create database " + name + " character set utf8mb4");
        return database(name);
    }

    @Override
    public void start() {
        List<String> command = command(
                Files.isExecutable(Path.of("/usr/sbin/mariadbd")) ? "/usr/sbin/mariadbd" : "mariadbd",
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--init-file=" + folder.resolve("login.sql"),
                "--log-bin=binlog",
                "--binlog-format=ROW",
                "--server-id=1",
                "--max-connections=200");
        try {
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(folder.resolve("log").toFile())
                    .start();
            awaitLogin();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void fillDisk() {
        Machine.run(folder, Machine.limitingFiles(process.pid(), "0"));
    }

    @Override
    public void stop() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        stop();
        Machine.run(folder.getParent(), List.of("rm", "-rf", folder.toString()));
    }

    private void awaitLogin() throws IOException {
        Instant end = Instant.now().plus(LONGEST_START);
        while (true) {
            try {
                database("").connect().close();
                return;
            } catch (SQLException e) {
                if (!process.isAlive() || Instant.now().isAfter(end)) {
                    stop();
                    throw new IllegalStateException(Files.readString(folder.resolve("log")), e);
                }
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
    }

    private TestDatabase database(String name) {
        return new TestDatabase("jdbc:mariadb://127.0.0.1:" + port + "/" + name, USER, PASSWORD);
    }

    /** Commits are written but not synced, so they outlast the server's end, if not the machine's. */
    private List<String> command(String program, String... options) {
        List<String> command = new ArrayList<>(List.of(
                program,
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                // A server that starts removes the temporary tables in its tmpdir, whosever they are.
                "--tmpdir=" + folder,
                "--skip-name-resolve",
                "--innodb-log-file-size=32M",
                "--innodb-flush-log-at-trx-commit=2",
                "--innodb-flush-method=nosync",
                "--innodb-file-per-table=0",
                "--sync-frm=0"));
        if (Machine.isRoot()) {
            command.add("--user=root");
        }
        command.addAll(List.of(options));
        return command;
    }
}
