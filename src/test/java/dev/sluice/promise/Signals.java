package dev.sluice.promise;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;

/** Stops and continues a process, through a shell that waits for orders: starting one takes longer than most phases. */
final class Signals implements AutoCloseable {
    private final Process shell = new ProcessBuilder("sh").start();
    private final Writer orders = shell.outputWriter();
    private final BufferedReader answers = shell.inputReader();
    private final long pid;

    Signals(Process process) throws IOException {
        pid = process.pid();
    }

    void freeze() {
        run("kill -STOP " + pid);
    }

    void thaw() {
        run("kill -CONT " + pid);
    }

    /** Lets a frozen process run for a moment. */
    void nudge() {
        run("kill -CONT " + pid + "; sleep 0.002; kill -STOP " + pid);
    }

    private synchronized void run(String order) {
        try {
            orders.write(order + "; echo $?\n");
            orders.flush();
            assertThat(answers.readLine()).as(order).isEqualTo("0");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        shell.destroy();
    }
}
