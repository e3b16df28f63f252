package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Stands between Sluice and a test's database on loopback, and cuts one connection when it is told to. */
public final class CuttingProxy implements AutoCloseable {
    /** What becomes of the next commit that follows a write to the run log. */
    public enum Cut {
        NONE,
        /** The server never gets it. */
        BEFORE_COMMIT,
        /** The server commits, but its reply is lost. */
        AFTER_COMMIT,
        /** It does not come to that: the connection breaks as PostgreSQL is sent rows. */
        IN_COPY
    }

    private final ServerSocket listener;
    private final int serverPort;
    private final AtomicReference<Cut> next = new AtomicReference<>(Cut.NONE);
    private final AtomicReference<Runnable> afterCut = new AtomicReference<>(() -> {});
    private final AtomicInteger cuts = new AtomicInteger();
    private final AtomicInteger connections = new AtomicInteger();

    public CuttingProxy(int serverPort) {
        this.serverPort = serverPort;
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The database by way of this proxy, which recognises statements that are sent whole and in the clear. */
    public TestDatabase before(TestDatabase database) {
        String plainly = database.url().startsWith("jdbc:postgresql:") ? "?prepareThreshold=0&sslmode=disable" : "";
        return new TestDatabase(
                database.url().replace(":" + serverPort, ":" + port()) + plainly,
                database.username(),
                database.password());
    }

    /** How many are open. */
    public int connections() {
        return connections.get();
    }

    public void cutNext(Cut cut) {
        next.set(cut);
    }

    /** The first connection after a cut waits for this work. */
    public void afterCut(Runnable work) {
        afterCut.set(work);
    }

    public int cuts() {
        return cuts.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void accept() throws IOException {
        while (!listener.isClosed()) {
            Socket client = listener.accept();
            inBackground(() -> relay(client));
        }
    }

    private void relay(Socket client) throws IOException {
        connections.incrementAndGet();
        if (cuts.get() > 0) {
            afterCut.getAndSet(() -> {}).run();
        }
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicBoolean deaf = new AtomicBoolean();
            inBackground(() -> replies(server, client, deaf));
            requests(client, server, deaf);
        } finally {
            connections.decrementAndGet();
        }
    }

    private void requests(Socket client, Socket server, AtomicBoolean deaf) throws IOException {
        try (client;
                server) {
            byte[] buffer = new byte[1 << 16];
            boolean logged = false;
            for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
                String text = new String(buffer, 0, length, ISO_8859_1).toLowerCase(Locale.ROOT);
                boolean isDue = next.get() == Cut.IN_COPY ? text.contains("pgcopy") : logged && text.contains("commit");
                Cut cut = isDue ? next.getAndSet(Cut.NONE) : Cut.NONE;
                logged = text.contains("insert into etl_run ") || (logged && !text.contains("commit"));
                if (cut != Cut.NONE) {
                    cuts.incrementAndGet();
                }
                if (cut == Cut.BEFORE_COMMIT || cut == Cut.IN_COPY) {
                    return;
                }
                deaf.set(cut == Cut.AFTER_COMMIT);
                server.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    private static void replies(Socket server, Socket client, AtomicBoolean deaf) throws IOException {
        try (server;
                client) {
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = server.getInputStream().read(buffer)) > 0 && !deaf.get(); ) {
                client.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // One side has hung up, which ends the work.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
