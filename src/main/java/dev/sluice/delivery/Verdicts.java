package dev.sluice.delivery;

import dev.sluice.record.Column;
import dev.sluice.record.Schema;
import dev.sluice.record.Type;
import dev.sluice.record.Violation;
import dev.sluice.warehouse.Answer;
import dev.sluice.warehouse.Session;
import dev.sluice.warehouse.Syntax;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The staged rows that SQL has taken out, and why. A row may have several verdicts, all of one step. */
final class Verdicts {
    private static final Schema COLUMNS = Schema.of(
            new Column(Staging.SEQUENCE, Type.BIGINT),
            new Column("lasting", Type.BOOLEAN),
            new Column("outcome", Type.TEXT),
            new Column("step", Type.TEXT),
            new Column("field", Type.TEXT),
            new Column("rule", Type.TEXT),
            new Column("number", Type.INT),
            new Column("message", Type.TEXT));

    private final Session session;
    private @Nullable String table;
    private int statements;

    @FunctionalInterface
    interface Reader {
        void accept(long sequence, Outcome outcome, String step, List<Violation> violations);
    }

    Verdicts(Session session) {
        this.session = session;
    }

    long add(Verdict verdict, String query, boolean lasting) {
        Syntax sql = session.syntax();
        long added = session.execute("insert into %s select _seq, %s, %s, %s, %s, %s, %d, _message from (%s) judged"
                .formatted(
                        table(),
                        lasting,
                        sql.text(verdict.outcome().name()),
                        sql.text(verdict.step()),
                        sql.literal(verdict.field()),
                        sql.text(verdict.rule()),
                        statements++,
                        query));
        if (added > 0) {
            session.dialect().analyze(session, table(), List.of(Staging.SEQUENCE));
        }
        return added;
    }

    /** True for the rows of the alias that have a verdict. */
    String cover(String alias) {
        return "%s._seq in (select _seq from %s)".formatted(alias, table());
    }

    /** True for the rows of the alias that are rejected. */
    String reject(String alias) {
        return table == null
                ? "false"
                : "%s._seq in (select _seq from %s where outcome = '%s')".formatted(alias, table(), Outcome.REJECTED);
    }

    /** True for the rows of the alias that have none. */
    String spare(String alias) {
        return "not exists (select 1 from %s v where v._seq = %s._seq)".formatted(table(), alias);
    }

    void dropProvisional() {
        session.execute("delete from %s where not lasting".formatted(table()));
    }

    void count(Ledger ledger) {
        if (table != null) {
            for (Answer row :
                    session.rows("select step, outcome, count(distinct _seq) from %s group by 1, 2".formatted(table))) {
                ledger.left(row.text(0), Outcome.valueOf(row.text(1)), row.number(2));
            }
        }
    }

    /** Hands over the rows with this outcome, in the order of staging. */
    void read(List<Outcome> outcomes, Reader reader) {
        if (table == null) {
            return;
        }
        List<Answer> same = new ArrayList<>();
        String wanted = String.join("', '", outcomes.stream().map(Outcome::name).toList());
        String query =
                "select _seq, outcome, step, field, rule, message from %s where outcome in ('%s') order by _seq, number";
        session.query(query.formatted(table, wanted), List.of(), values -> {
            Answer row = new Answer(values);
            if (!same.isEmpty() && same.get(0).number(0) != row.number(0)) {
                handOver(same, reader);
            }
            same.add(row);
        });
        if (!same.isEmpty()) {
            handOver(same, reader);
        }
    }

    private static void handOver(List<Answer> same, Reader reader) {
        Answer first = same.get(0);
        List<Violation> violations = same.stream()
                .map(row -> new Violation(row.textOrNull(3), row.text(4), row.text(5)))
                .toList();
        reader.accept(first.number(0), Outcome.valueOf(first.text(1)), first.text(2), violations);
        same.clear();
    }

    private String table() {
        if (table == null) {
            table = session.tables().scratch(COLUMNS);
        }
        return table;
    }
}
