package dev.sluice.source.capture;

import dev.sluice.record.Change;
import dev.sluice.record.Change.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Turns the log's records into transactions. A changed key becomes a delete and an insert. */
final class LogDecoder implements Decoder {
    private static final int SHOWN_CHARACTERS = 300;
    /** After these a table has other rows, of which the log says nothing, so it needs a new snapshot. */
    private static final Pattern REPLACES_ROWS = Pattern.compile(
            "(?i)\\b(create( or replace)?|drop|rename) tables? (?!if not exists)|\\brename (?!column|index|key)|\\b(drop|truncate|exchange) partition\\b|\\bimport tablespace\\b");

    private final Setup setup;
    private final Log log;
    private final List<SourceTable> tables;
    private final Log.Commits commits;
    private final Layouts layouts;
    private final Overlap overlap;
    private final Queue<String> newHistory;
    private String history;

    LogDecoder(Setup setup, List<SourceTable> tables, Bookmark from, Queue<String> newHistory) {
        String offset = from.find(Bookmark.OFFSET).orElseThrow();
        this.setup = setup;
        this.log = setup.log();
        this.tables = tables;
        this.commits = log.commitsFrom(offset);
        this.layouts = new Layouts(setup, tables, from);
        this.overlap = new Overlap(log, tables, from);
        this.newHistory = newHistory;
        this.history = from.find(Bookmark.HISTORY).orElse("");
    }

    @Override
    public void decode(SourceRecord record, Consumer<Event> out) {
        Signal signal = Signal.of(record);
        if (signal == Signal.CHANGE) {
            change((Struct) record.value(), out);
        } else if (signal == Signal.SCHEMA) {
            schemaChange((Struct) record.value(), out);
        } else {
            String offset = commits.after(record);
            if (offset != null) {
                overlap.commit(offset, out);
                out.accept(new Event.Entry(Bookmark.OFFSET, offset));
                out.accept(new Event.Commit());
            }
        }
    }

    private void change(Struct envelope, Consumer<Event> all) {
        Struct source = envelope.getStruct("source");
        Layout layout = layouts.of(envelope);
        Consumer<Event> out = overlap.of(layout.table(), log.place(source), all);
        if (!overlap.covers(layout.table())) {
            layouts.announce(layout, out);
        }
        Struct before = envelope.getStruct("before");
        Struct after = envelope.getStruct("after");
        switch (envelope.getString("op")) {
            case "t" -> out.accept(new Event.Emptied(layout.origin().emptied(Layouts.timeOf(source))));
            case "d" -> out.accept(event(layout, Operation.DELETE, before, source));
            case "u" -> {
                boolean isMoved = before != null && !layout.isSameRow(before, after);
                if (isMoved) {
                    out.accept(event(layout, Operation.DELETE, before, source));
                }
                out.accept(event(layout, isMoved ? Operation.INSERT : Operation.UPDATE, after, source));
            }
            default -> out.accept(event(layout, Operation.INSERT, after, source));
        }
    }

    private Event event(Layout layout, Operation operation, Struct row, Struct source) {
        Change change = new Change(operation, Layouts.timeOf(source));
        return new Event.Changed(layout.origin(), layout.values(row), change, log.file(source), log.place(source));
    }

    /** The engine adds one record to its history for each of these, in the same order. */
    private void schemaChange(Struct value, Consumer<Event> all) {
        history += "\n" + newHistory.remove();
        all.accept(new Event.Entry(Bookmark.HISTORY, history));
        Struct source = value.getStruct("source");
        List<String> named = Arrays.asList(StringUtils.split(Objects.toString(source.get("table"), ""), ','));
        String statement = StringUtils.normalizeSpace(value.getString("ddl"));
        for (SourceTable table : tables) {
            if (table.schema().equals(source.getString("db")) && named.contains(table.name())) {
                Consumer<Event> out = overlap.of(table, log.place(source), all);
                out.accept(new Event.Warning(
                        "the table %s of %s has changed: %s"
                                .formatted(
                                        table.name(),
                                        setup.connection(),
                                        StringUtils.abbreviate(statement, SHOWN_CHARACTERS)),
                        table.name()));
                if (REPLACES_ROWS.matcher(statement).find()) {
                    out.accept(new Event.Entry(Bookmark.TABLE + table.id(), ""));
                }
            } else if (named.isEmpty() && alters(statement, table)) {
                all.accept(new Event.Warning(
                        "Debezium cannot read this change of %s, so its columns may be out of date until \"sluice state reset %s\": %s"
                                .formatted(
                                        table.name(),
                                        setup.request().route(),
                                        StringUtils.abbreviate(statement, SHOWN_CHARACTERS))));
            }
        }
    }

    private static boolean alters(String statement, SourceTable table) {
        return Pattern.compile("(?i)\\btable (if exists )?(\\S+\\.)?`?%s`? ".formatted(Pattern.quote(table.name())))
                .matcher(statement)
                .find();
    }
}
