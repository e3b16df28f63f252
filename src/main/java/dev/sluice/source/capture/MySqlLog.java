package dev.sluice.source.capture;

import dev.sluice.fault.Mistake;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.mariadb.jdbc.export.SslMode;

/** MySQL's binary log. An offset is {@code FILE:POSITION}, and after a space the GTIDs if the server has them. */
final class MySqlLog extends Binlog {
    private static final Pattern OFFSET = Pattern.compile("(\\S+\\.(\\d{1,9})):(\\d{1,10})(?: (.+))?");

    MySqlLog(Server server, CaptureOptions options) {
        super(server, options);
    }

    @Override
    Map<String, String> connector(SslMode encryption) {
        String mode = switch (encryption) {
            case DISABLE -> "preferred";
            case TRUST -> "required";
            case VERIFY_CA -> "verify_ca";
            case VERIFY_FULL -> "verify_identity";
        };
        return Map.of("connector.class", "io.debezium.connector.mysql.MySqlConnector", "database.ssl.mode", mode);
    }

    @Override
    public String end() {
        boolean isOld = server.text("select version()").matches("(5|8\\.[01])\\..*");
        List<String> status = server.rows(isOld ? "show master status" : "show binary log status")
                .get(0);
        return status.get(0) + ":" + status.get(1);
    }

    @Override
    public boolean hasReached(String offset, String goal) {
        return order(offset) >= order(goal);
    }

    @Override
    public Map<String, ?> resumeAt(String offset) {
        Matcher parts = parse(offset);
        Map<String, Object> fields =
                new HashMap<>(Map.of("file", parts.group(1), "pos", Long.parseLong(parts.group(3))));
        Optional.ofNullable(parts.group(4)).ifPresent(gtids -> fields.put("gtids", gtids));
        return fields;
    }

    @Override
    public String snapshotAt(Map<String, ?> offset) {
        return offset.get("file") + ":" + offset.get("pos")
                + (offset.get("gtids") instanceof String gtids ? " " + gtids : "");
    }

    /** Debezium's offset lies between transactions at the begin of one, and at a heartbeat outside any. */
    @Override
    public Commits commitsFrom(String offset) {
        AtomicBoolean isWithin = new AtomicBoolean();
        return record -> {
            Signal signal = Signal.of(record);
            if (signal == Signal.BEGIN || signal == Signal.END) {
                isWithin.set(signal == Signal.BEGIN);
            }
            boolean isBetween = signal == Signal.BEGIN || (signal == Signal.HEARTBEAT && !isWithin.get());
            String reached = isBetween ? snapshotAt(record.sourceOffset()) : null;
            return reached != null && hasReached(reached, offset) ? reached : null;
        };
    }

    private static long order(String offset) {
        Matcher parts = parse(offset);
        return (Long.parseLong(parts.group(2)) << Integer.SIZE) + Long.parseLong(parts.group(3));
    }

    private static Matcher parse(String offset) {
        Matcher parts = OFFSET.matcher(offset);
        if (!parts.matches()) {
            throw new Mistake("the stored offset \"%s\" is not a place such as binlog.000007:1234".formatted(offset));
        }
        return parts;
    }
}
