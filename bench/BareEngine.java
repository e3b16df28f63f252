import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.util.Properties;

/** Debezium's engine with nothing behind it. Arguments: how many events to discard, then its settings as NAME=VALUE. */
public class BareEngine {
    public static void main(String[] arguments) {
        long[] left = {Long.parseLong(arguments[0])};
        Properties settings = new Properties();
        for (int i = 1; i < arguments.length; i++) {
            String[] setting = arguments[i].split("=", 2);
            settings.put(setting[0], setting[1]);
        }
        DebeziumEngine.create(Connect.class)
                .using(settings)
                .notifying((records, committer) -> {
                    left[0] -= records.size();
                    if (left[0] <= 0) {
                        Runtime.getRuntime().halt(0);
                    }
                })
                .build()
                .run();
        System.exit(1);
    }
}
