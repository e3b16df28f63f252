package dev.sluice.source.capture;

import dev.sluice.fault.Mistake;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.export.SslMode;

/**
 * MariaDB's binary log. An offset is a GTID for each domain, or {@code FILE:POSITION} while the log has no
 * transaction. Debezium's own offsets lie within a transaction, and after a change of a table they stay there.
 */
final class MariaDbLog extends Binlog {
    private static final Pattern GTID = Pattern.compile("(\\d+)-\\d+-(\\d{1,18})");
    private static final Pattern PLACE = Pattern.compile("(.+):(\\d{1,18})");

    MariaDbLog(Server server, CaptureOptions options) {
        super(server, options);
    }

    @Override
    Map<String, String> connector(SslMode encryption) {
        return Map.of(
                "connector.class",
                "io.debezium.connector.mariadb.MariaDbConnector",
                "database.ssl.mode",
                encryption.getValue());
    }

    @Override
    public String end() {
        return server.text("select @@gtid_binlog_pos");
    }

    @Override
    public boolean hasReached(String offset, String goal) {
        Map<String, String> reached = byDomain(offset);
        return byDomain(goal).entrySet().stream()
                .allMatch(wanted -> sequence(reached.get(wanted.getKey())) >= sequence(wanted.getValue()));
    }

    @Override
    public Map<String, ?> resumeAt(String offset) {
        Matcher place = PLACE.matcher(offset);
        return place.matches()
                ? Map.of("file", place.group(1), "pos", Long.parseLong(place.group(2)))
                : Map.of("file", "", "pos", 4L, "gtids", offset);
    }

    @Override
    public String snapshotAt(Map<String, ?> offset) {
        return offset.get("gtids") instanceof String gtids ? gtids : offset.get("file") + ":" + offset.get("pos");
    }

    @Override
    public Commits commitsFrom(String offset) {
        return new Groups(byDomain(offset));
    }

    private static Map<String, String> byDomain(String offset) {
        Map<String, String> gtids = new TreeMap<>();
        for (String gtid : PLACE.matcher(offset).matches() ? new String[0] : StringUtils.split(offset, ", ")) {
            if (!GTID.matcher(gtid).matches()) {
                throw new Mistake("the stored offset \"%s\" is not a GTID such as 0-1-57".formatted(offset));
            }
            gtids.put(domain(gtid), gtid);
        }
        return gtids;
    }

    private static String domain(String gtid) {
        return StringUtils.substringBefore(gtid, '-');
    }

    private static long sequence(@Nullable String gtid) {
        return gtid == null ? 0 : Long.parseLong(StringUtils.substringAfterLast(gtid, '-'));
    }

    /** A statement that stands alone, such as ALTER or TRUNCATE, has a begin and no end. */
    private final class Groups implements Commits {
        private final Map<String, String> gtids;
        private @Nullable SourceRecord begin;
        private int heartbeats;

        Groups(Map<String, String> gtids) {
            this.gtids = gtids;
        }

        @Override
        public @Nullable String after(SourceRecord record) {
            Signal signal = Signal.of(record);
            SourceRecord open = begin;
            if (signal == Signal.BEGIN) {
                begin = record;
                heartbeats = 0;
                return open == null ? null : end(open);
            }
            // By the second heartbeat the group's first statement has been read.
            if (open != null
                    && (signal == Signal.END
                            || (signal == Signal.HEARTBEAT && ++heartbeats == 2 && standsAlone(open)))) {
                begin = null;
                return end(open);
            }
            return null;
        }

        private String end(SourceRecord open) {
            String gtid = ((Struct) open.value()).getString("id");
            gtids.put(domain(gtid), gtid);
            return String.join(",", gtids.values());
        }

        private boolean standsAlone(SourceRecord open) {
            String query = "show binlog events in ? from %d limit 1"
                    .formatted((Long) open.sourceOffset().get("pos"));
            return server.rows(query, String.valueOf(open.sourceOffset().get("file"))).stream()
                    .anyMatch(event -> event.get(event.size() - 1).startsWith("GTID "));
        }
    }
}
