package dev.sluice.delivery;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.sluice.record.Change;
import dev.sluice.record.Column;
import dev.sluice.record.Schema;
import dev.sluice.record.Type;
import dev.sluice.record.Violation;
import dev.sluice.warehouse.BulkInsert;
import dev.sluice.warehouse.Session;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records that a lane sets aside for one table. They wait on local disk, so that they can be stored even when
 * the delivery itself rolls back.
 */
final class Rejects implements AutoCloseable {
    private static final String LAST_ID = "last id";
    private static final Schema COLUMNS = Schema.of(
            new Column("id", Type.BIGINT),
            new Column("run_id", Type.BIGINT),
            new Column("source", Type.TEXT),
            new Column("position", Type.TEXT),
            new Column("step", Type.TEXT),
            new Column("field", Type.TEXT),
            new Column("rule", Type.TEXT),
            new Column("message", Type.TEXT),
            new Column("record", Type.TEXT),
            new Column("rejected_at", Type.TIMESTAMP),
            new Column("replayed_at", Type.TIMESTAMP),
            new Column("operation", Type.TEXT),
            new Column("changed_at", Type.TIMESTAMP));

    private final String table;
    private final Spool spool = new Spool();
    private long count;

    Rejects(String table) {
        this.table = table;
    }

    void add(Original original, String step, List<Violation> violations) {
        Violation first = violations.get(0);
        Change change = original.change();
        try {
            JsonGenerator json = spool.writer();
            json.writeString(original.source());
            json.writeString(original.position());
            json.writeString(step);
            json.writeString(first.field());
            json.writeString(first.rule());
            json.writeString(violations.stream().map(Violation::message).collect(joining("; ")));
            json.writeString(original.record());
            Original.write(json, change == null ? null : change.operation().word());
            Original.write(json, change == null ? null : change.at());
        } catch (IOException e) {
            throw Spool.failure(e);
        }
        count++;
    }

    /** Under the lane's lock. */
    void prepare(Session session) {
        if (session.tables().find(table).isEmpty()) {
            session.tables().create(table, COLUMNS, List.of("id"));
        }
    }

    void store(Session session, long run, Instant now) {
        if (count == 0) {
            return;
        }
        // Counted apart from the table, so that an id is not given again after old rows are removed.
        State state = State.ofTable(session, table);
        State.Entry last = state.get(LAST_ID);
        String sql = session.syntax().table(table);
        long first =
                1 + Math.max(last.find().map(Long::parseLong).orElse(0L), session.number("select max(id) from " + sql));
        state.put(LAST_ID, Long.toString(first + count - 1), last.version());
        session.tables().fill(sql, COLUMNS, insert -> copy(insert, first, run, now));
    }

    @Override
    public void close() {
        spool.close();
    }

    private void copy(BulkInsert insert, long first, long run, Instant now) {
        try (JsonParser json = spool.reader()) {
            for (long id = first; id < first + count; id++) {
                insert.write(new @Nullable Object[] {
                    id,
                    run,
                    text(json),
                    text(json),
                    text(json),
                    text(json),
                    text(json),
                    text(json),
                    text(json),
                    now,
                    null,
                    text(json),
                    instant(json)
                });
            }
        } catch (IOException e) {
            throw Spool.failure(e);
        }
    }

    private static @Nullable String text(JsonParser json) throws IOException {
        String text = json.nextTextValue();
        return text == null ? null : RunLog.storable(text);
    }

    private static @Nullable Instant instant(JsonParser json) throws IOException {
        String text = json.nextTextValue();
        return text == null ? null : Instant.parse(text);
    }
}
