package dev.sluice.source;

import dev.sluice.delivery.Delivery;
import dev.sluice.delivery.Lane;
import dev.sluice.delivery.Loading;
import dev.sluice.delivery.Outline;
import dev.sluice.delivery.Progress;
import dev.sluice.delivery.RunRequest;
import dev.sluice.delivery.Sink;
import dev.sluice.delivery.Source;
import dev.sluice.delivery.Step;
import dev.sluice.format.Reading;
import dev.sluice.option.Options;
import dev.sluice.project.Project;
import dev.sluice.table.TableFiles;
import dev.sluice.warehouse.Session;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs sources one after another, as the deliveries of one route, and keeps their positions. */
final class FakeDelivery implements Delivery {
    static final Reading DEFAULTS = new Reading(Options.of(Reading.OPTIONS, Map.of()));

    Sink.Repeat repeat = Sink.Repeat.SEEN_BEFORE;
    LocalDate date = LocalDate.of(2024, 6, 1);
    boolean force;
    long sample;
    String skipped = "";
    private final Map<String, String> positions = new HashMap<>();

    List<List<Object>> run(Source source) throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        skipped = "";
        source.open(this);
        if (skipped.isEmpty()) {
            source.read(this, batch -> {
                batch.rows().forEach(row -> rows.add(Arrays.asList(row.values())));
                batch.broken().forEach(broken -> rows.add(List.of(broken.message())));
            });
        }
        return rows;
    }

    @Override
    public List<Step> steps() {
        return List.of();
    }

    @Override
    public void readAgain(long records) {
        throw new UnsupportedOperationException();
    }

    @Override
    public RunRequest request() {
        return new RunRequest("route", null, Map.of(), force, false, sample, Progress.NONE);
    }

    @Override
    public Source source() {
        throw new AssertionError("a source knows itself");
    }

    @Override
    public Project project() {
        throw new AssertionError("a file or a message needs no project");
    }

    @Override
    public TableFiles tables() {
        throw new AssertionError("a file or a message needs no table files");
    }

    @Override
    public Instant startedAt() {
        return Instant.parse("2024-06-02T01:00:00.5Z");
    }

    @Override
    public LocalDate businessDate() {
        return date;
    }

    @Override
    public List<String> sourceColumns() {
        return List.of();
    }

    @Override
    public Sink sink() {
        return new FakeSink("items", repeat);
    }

    @Override
    public Optional<String> position(String name) {
        return Optional.ofNullable(positions.get(name));
    }

    @Override
    public void advance(String name, String value) {
        positions.put(name, value);
    }

    @Override
    public void skip(String why) {
        skipped = why;
    }

    @Override
    public void warn(String message) {
        throw new AssertionError(message);
    }

    @Override
    public long id() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Session session() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isCareful() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Object parameter(String name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String expression(String sql, String place) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void beforeCommit(Consumer<Session> work) {
        throw new UnsupportedOperationException();
    }

    private record FakeSink(String table, Repeat repeat) implements Sink {
        @Override
        public Loading open(Lane lane) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void check(Outline outline) {}
    }
}
