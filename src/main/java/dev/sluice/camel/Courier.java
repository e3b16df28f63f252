package dev.sluice.camel;

import static java.util.Objects.requireNonNull;

import dev.sluice.fault.Fault;
import dev.sluice.fault.Outage;
import dev.sluice.format.JsonText;
import dev.sluice.load.Posting;
import dev.sluice.warehouse.Answer;
import dev.sluice.warehouse.Session;
import dev.sluice.warehouse.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jboss.logging.Logger;

/** Sends what is in the {@link Outbox}: at least once, and in order for each endpoint. */
public final class Courier {
    static final String MESSAGE_ID = "SluiceMessageId";

    private static final Logger LOG = Logger.getLogger(Courier.class);
    private static final int PAGE_MESSAGES = 500;
    private static final long PAGE_CHARACTERS = 4_000_000;
    private static final String BATCH = "from etl_outbox where endpoint = ? and batch = ?";

    private final EtlComponent etl;
    private final Map<String, Destination> destinations = new ConcurrentHashMap<>();

    private record Destination(String name, String uri, Sender sender, Lock turn, Backoff backoff) {}

    /** Returns once the endpoint has taken the message. */
    interface Sender {
        void send(String id, Map<String, Object> headers, String body);
    }

    Courier(EtlComponent etl) {
        this.etl = etl;
    }

    /** Says where the messages go that are stored under this name. A service sends them from then on. */
    public void register(String name, String uri) {
        register(name, uri, (id, headers, body) -> {
            headers.putIfAbsent(MESSAGE_ID, id);
            if (uri.startsWith("kafka:") && headers.containsKey(Posting.KEY)) {
                headers.put("kafka.KEY", headers.get(Posting.KEY));
            }
            etl.send(uri, headers, body);
        });
    }

    void register(String name, String uri, Sender sender) {
        destinations.compute(
                name,
                (key, known) -> new Destination(
                        name, uri, sender, known == null ? new ReentrantLock() : known.turn(), new Backoff()));
    }

    /** Sends all that waits for a registered endpoint, or fails with an {@link Outage}. */
    public void flush(String name) {
        Destination destination = requireNonNull(destinations.get(name), name);
        boolean hasMore = true;
        while (hasMore) {
            hasMore = sendPage(destination);
        }
    }

    /** Gives each endpoint a page in turn until nothing waits; one that fails pauses. */
    void sendDue() {
        boolean hasMore = true;
        while (hasMore && !Thread.currentThread().isInterrupted()) {
            hasMore = false;
            for (Destination destination : destinations.values()) {
                try {
                    if (destination.backoff().isOver()) {
                        hasMore |= sendPage(destination);
                        destination.backoff().reset();
                    }
                } catch (RuntimeException e) {
                    destination.backoff().begin();
                    LOG.warn(etl.project().redact(Faults.of(e).getMessage()));
                }
            }
        }
    }

    /** The lock of an embedded warehouse would hold up every delivery, and no other process can have it open. */
    private boolean sendPage(Destination destination) {
        Warehouse warehouse = etl.project().warehouse();
        destination.turn().lock();
        try (Session session = warehouse.open()) {
            if (warehouse.file().isEmpty()) {
                session.lock(List.of("outbox " + destination.name()));
            }
            long batch = session.number("select min(batch) from etl_outbox where endpoint = ?", destination.name());
            if (batch == 0) {
                return false;
            }
            long sent = 0;
            try {
                for (Answer message : page(session, destination.name(), batch)) {
                    send(destination, batch + "-" + message.number(0), message);
                    sent = message.number(0);
                }
            } finally {
                long last = sent;
                warehouse.write(
                        List.of(),
                        other -> other.execute(
                                "delete %s and number <= ?".formatted(BATCH), destination.name(), batch, last));
            }
            return true;
        } finally {
            destination.turn().unlock();
        }
    }

    private static List<Answer> page(Session session, String name, long batch) {
        long last = session.number("select min(number) " + BATCH, name, batch);
        long characters = 0;
        for (Answer next : session.rows(
                "select number, size %s and number < ? order by number".formatted(BATCH),
                name,
                batch,
                last + PAGE_MESSAGES)) {
            characters += next.number(1);
            last = characters <= PAGE_CHARACTERS ? next.number(0) : last;
        }
        return session.rows(
                "select number, headers, body %s and number <= ? order by number".formatted(BATCH), name, batch, last);
    }

    private static void send(Destination destination, String id, Answer message) {
        Map<String, Object> headers = new HashMap<>();
        JsonText.members(message.text(1))
                .orElseThrow()
                .forEach((name, value) -> headers.put(name, String.valueOf(value)));
        try {
            destination.sender().send(id, headers, message.text(2));
        } catch (RuntimeException e) {
            throw new Outage("cannot send to %s: %s. What is loaded stays so, and the messages wait in etl_outbox"
                    .formatted(destination.name(), reasonOf(e, destination.uri())));
        }
    }

    /** Camel's words may quote the URI, and a webhook's path is its secret. */
    static String reasonOf(RuntimeException failure, String uri) {
        return (failure instanceof Fault fault ? fault.getMessage() : ExceptionUtils.getRootCauseMessage(failure))
                .replace(uri, "the endpoint")
                .replaceAll("(?s).*Failed to resolve endpoint: .*? due to: ", "")
                .replaceAll("(\\w[\\w+-]*)://\\S+", "$1:...");
    }
}
