package dev.sluice.source.capture;

import dev.sluice.record.Change;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A snapshot is one transaction: it empties its tables, fills them, and says where in the log it was taken. */
final class SnapshotDecoder implements Decoder {
    private final Setup setup;
    private final List<SourceTable> tables;
    private final boolean isFirst;
    private final Queue<String> history;
    private final Layouts layouts;
    private final Set<String> begun = new HashSet<>();
    private @Nullable Change change;
    private boolean isOver;

    /** The first snapshot starts the route's offset; a later one adds tables to a route that has one. */
    SnapshotDecoder(Setup setup, List<SourceTable> tables, Bookmark from, Queue<String> history) {
        this.setup = setup;
        this.tables = tables;
        this.isFirst = from.find(Bookmark.OFFSET).isEmpty();
        this.history = history;
        this.layouts = new Layouts(setup, tables, from);
    }

    @Override
    public void decode(SourceRecord record, Consumer<Event> out) {
        Signal signal = isOver ? Signal.OTHER : Signal.of(record);
        if (signal == Signal.CHANGE) {
            row((Struct) record.value(), out);
        } else if (!isOver && Signal.followsSnapshot(record)) {
            isOver = true;
            end(setup.log().snapshotAt(record.sourceOffset()), out);
        }
    }

    private void row(Struct envelope, Consumer<Event> out) {
        Struct source = envelope.getStruct("source");
        Layout layout = layouts.of(envelope);
        if (change == null) {
            change = new Change(Change.Operation.INSERT, Layouts.timeOf(source));
        }
        if (begun.add(layout.table().name())) {
            layouts.announce(layout, out);
            out.accept(new Event.Emptied(layout.origin().emptied(Layouts.timeOf(source))));
        }
        out.accept(new Event.Changed(
                layout.origin(),
                layout.values(envelope.getStruct("after")),
                change,
                setup.log().file(source),
                setup.log().place(source)));
    }

    private void end(String offset, Consumer<Event> out) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
        for (SourceTable table : tables) {
            if (!begun.contains(table.name()) && setup.options().takesRows()) {
                out.accept(new Event.Emptied(
                        table.origin(setup.connection(), table.columns()).emptied(now)));
            }
            table.caveats().forEach(caveat -> out.accept(new Event.Warning(caveat)));
            out.accept(new Event.Entry(Bookmark.TABLE + table.id(), table.identity()));
            if (!isFirst) {
                out.accept(new Event.Entry(Bookmark.SINCE + table.id(), offset));
            }
        }
        if (isFirst) {
            out.accept(new Event.Entry(Bookmark.OFFSET, offset));
        }
        if (isFirst && !history.isEmpty()) {
            out.accept(new Event.Entry(Bookmark.HISTORY, String.join("\n", history)));
        }
        out.accept(new Event.Commit());
    }
}
