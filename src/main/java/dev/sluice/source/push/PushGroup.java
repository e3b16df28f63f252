package dev.sluice.source.push;

import dev.sluice.delivery.Counts;
import dev.sluice.delivery.Delivery;
import dev.sluice.delivery.Source;
import dev.sluice.delivery.StartOver;
import dev.sluice.fault.Outage;
import dev.sluice.format.Envelope;
import dev.sluice.format.Messages;
import dev.sluice.format.Reading;
import dev.sluice.record.Batch;
import dev.sluice.record.Origin;
import dev.sluice.record.Schema;
import dev.sluice.warehouse.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The requests that share a commit. Each is read whole or not at all, and its key commits with its rows. */
public final class PushGroup {
    private final String name;
    private final List<Push> pushes;
    private final RequestKeys keys;
    private final int maxBytes;
    private volatile List<Reply> replies = List.of();

    public PushGroup(String name, List<Push> pushes, RequestKeys keys, int maxBytes) {
        this.name = name;
        this.pushes = pushes;
        this.keys = keys;
        this.maxBytes = maxBytes;
    }

    public Source source(Reading reading) {
        return new Events(reading);
    }

    /** Answers every request. Only after the commit, whose counts these are. */
    public void acknowledge(Counts all) {
        for (int index = 0; index < pushes.size(); index++) {
            Reply reply = replies.get(index);
            pushes.get(index).answer(reply instanceof Reply.Committed own ? withCounts(own, all) : reply);
        }
    }

    private static Reply withCounts(Reply.Committed own, Counts all) {
        if (own.read() == all.read()) {
            return new Reply.Committed(own.run(), own.request(), own.read(), all);
        }
        return all.loaded() == all.read()
                ? new Reply.Committed(own.run(), own.request(), own.read(), new Counts(own.read(), own.read(), 0, 0, 0))
                : own;
    }

    private final class Events implements Source {
        private final Reading reading;
        private final List<@Nullable String> digests = new ArrayList<>();
        private final Map<String, RequestKeys.First> stored = new HashMap<>();
        private final Map<String, RequestKeys.First> added = new HashMap<>();

        Events(Reading reading) {
            this.reading = reading;
            for (Push push : pushes) {
                digests.add(push.key() == null ? null : keys.digestOfKey(push.key()));
            }
        }

        @Override
        public String name() {
            return name;
        }

        /** A group that fails is sent again in halves. */
        @Override
        public boolean comesAgain() {
            return pushes.size() > 1;
        }

        @Override
        public void open(Delivery delivery) {
            added.clear();
            stored.clear();
            stored.putAll(keys.find(
                    delivery.session(),
                    digests.stream().filter(Objects::nonNull).toList()));
            delivery.beforeCommit(session -> storeKeys(session, delivery.isCareful()));
        }

        @Override
        public void read(Delivery delivery, Consumer<Batch> out) {
            Messages messages = reading.messages(Origin.withoutHeader(name, Schema.EMPTY), out);
            List<Reply> given = new ArrayList<>();
            for (int index = 0; index < pushes.size(); index++) {
                given.add(read(index, messages, delivery.id()));
            }
            messages.flush();
            replies = given;
        }

        private Reply read(int index, Messages messages, long run) {
            byte[] content;
            try {
                content = pushes.get(index).content(maxBytes);
            } catch (IOException e) {
                return new Reply.Refused(400, "the body is not whole gzip");
            }
            if (content.length > maxBytes) {
                return Reply.Refused.tooLarge(maxBytes);
            }
            String key = digests.get(index);
            String digest = key == null ? "" : RequestKeys.digest(content);
            RequestKeys.First first = stored.getOrDefault(key, added.get(key));
            if (first != null) {
                return first.content().equals(digest)
                        ? new Reply.Repeated(first.run())
                        : new Reply.Refused(
                                422, "this Idempotency-Key came with another body; use a new key for new events");
            }
            try {
                long read = messages.addWhole(content, Envelope.at(null, index + 1L));
                if (key != null) {
                    added.put(key, new RequestKeys.First(digest, run));
                }
                return new Reply.Committed(run, index + 1, read, null);
            } catch (Messages.Malformed e) {
                return new Reply.Refused(400, String.valueOf(e.getMessage()));
            }
        }

        /** Under the target's lock, which another replica held if it has committed one of the keys meanwhile. */
        private void storeKeys(Session session, boolean isSecondAttempt) {
            if (added.isEmpty()) {
                return;
            }
            if (!keys.find(session, List.copyOf(added.keySet())).isEmpty()) {
                String why = "another replica has just loaded a request with the same Idempotency-Key";
                throw isSecondAttempt ? new Outage(why) : new StartOver(why);
            }
            keys.add(session, added);
        }
    }
}
