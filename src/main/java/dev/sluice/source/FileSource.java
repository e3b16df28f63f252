package dev.sluice.source;

import dev.sluice.delivery.Delivery;
import dev.sluice.delivery.Payload;
import dev.sluice.delivery.Sink.Repeat;
import dev.sluice.delivery.Source;
import dev.sluice.fault.DeliveryFault;
import dev.sluice.fault.Outage;
import dev.sluice.format.Reading;
import dev.sluice.record.Batch;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One file. Its position is the hash of its content, so that the same content is not loaded twice. */
public final class FileSource implements Source {
    private static final String LATEST = "latest";

    private final Payload payload;
    private final Reading reading;
    private volatile @Nullable Fingerprint opened;

    public FileSource(Payload payload, Reading reading) {
        this.payload = payload;
        this.reading = reading;
    }

    @Override
    public String name() {
        return payload.name();
    }

    @Override
    public Optional<Payload> payload() {
        return Optional.of(payload);
    }

    @Override
    public void open(Delivery delivery) throws IOException {
        Fingerprint content = Fingerprint.of(payload);
        opened = content;
        if (delivery.request().sample() > 0) {
            return;
        }
        Repeat repeat = delivery.sink().repeat();
        String position = repeat == Repeat.SEEN_BEFORE ? "sha256:" + content.hash() : LATEST;
        String identity = content.hash() + (repeat == Repeat.LATEST_OF_DATE ? "/" + delivery.businessDate() : "");
        Optional<Load> earlier = delivery.position(position)
                .flatMap(Load::parse)
                .filter(load -> load.identity().equals(identity));
        if (earlier.isPresent() && !delivery.request().force()) {
            delivery.skip("the same content was loaded at %s, as %s; --force loads it again"
                    .formatted(earlier.get().time(), earlier.get().file()));
        } else {
            String now = delivery.startedAt().truncatedTo(ChronoUnit.SECONDS).toString();
            delivery.advance(position, new Load(identity, now, name()).text());
        }
    }

    @Override
    public void read(Delivery delivery, Consumer<Batch> out) throws IOException {
        try {
            reading.read(payload, delivery.sourceColumns(), out, delivery::warn);
        } catch (DeliveryFault fault) {
            // Half of a file looks damaged, and is not.
            requireUnchanged();
            throw fault;
        }
        requireUnchanged();
    }

    private void requireUnchanged() throws IOException {
        if (!Objects.requireNonNull(opened, "read before open").stillMatches(payload)) {
            throw new Outage(name() + " changed while it was read, so it is still being written; nothing was loaded");
        }
    }

    /** What a position holds: which content was loaded, when, and under which name. */
    private record Load(String identity, String time, String file) {
        static Optional<Load> parse(String text) {
            String[] parts = text.split(" ", 3);
            return parts.length == 3 ? Optional.of(new Load(parts[0], parts[1], parts[2])) : Optional.empty();
        }

        String text() {
            return identity + " " + time + " " + file;
        }
    }
}
