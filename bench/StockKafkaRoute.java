import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.kafka.KafkaConstants;
import org.apache.camel.component.kafka.consumer.KafkaManualCommit;
import org.apache.camel.impl.DefaultCamelContext;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Kafka into PostgreSQL on stock Camel, tuned: a batching consumer, one transaction of multi-row inserts for each
 * batch, and a manual commit after it. Arguments: brokers, topic, JDBC URL, the number of messages.
 */
public class StockKafkaRoute {
    private static final int BATCH = 10_000;
    private static final String INSERT = """
            insert into ods_order values (#, #, #, #, #, #, #, #::timestamptz, #::timestamptz, #)""";
    private static final List<String> FIELDS =
            List.of("order_no user_id product_id qty amount phone status order_time updated_at note".split(" "));

    public static void main(String[] arguments) throws Exception {
        CountDownLatch left = new CountDownLatch(Integer.parseInt(arguments[3]));
        ObjectReader json = new ObjectMapper()
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readerFor(Map.class);
        DefaultCamelContext camel = new DefaultCamelContext();
        var connection = DriverManager.getConnection(arguments[2] + "?user=postgres&reWriteBatchedInserts=true");
        connection.setAutoCommit(false);
        camel.getRegistry().bind("warehouse", new SingleConnectionDataSource(connection, true));
        String from = "kafka:%s?brokers=%s&autoOffsetReset=earliest&batching=true&maxPollRecords=%d&pollTimeoutMs=100"
                + "&batchingIntervalMs=500&allowManualCommit=true&autoCommitEnable=false&receiveBufferBytes=-1"
                + "&maxPartitionFetchBytes=4000000"
                + "&valueDeserializer=org.apache.kafka.common.serialization.ByteArrayDeserializer"
                + "&kafkaManualCommitFactory=#class:"
                + "org.apache.camel.component.kafka.consumer.DefaultKafkaManualCommitFactory";
        RouteBuilder.addRoutes(
                camel,
                route -> route.from(from.formatted(arguments[1], arguments[0], BATCH))
                        .process(exchange -> {
                            List<List<Object>> rows = new ArrayList<>();
                            for (Object message : exchange.getMessage().getBody(List.class)) {
                                Map<?, ?> order = json.readValue(
                                        ((Exchange) message).getMessage().getBody(byte[].class));
                                rows.add(FIELDS.stream().<Object>map(order::get).toList());
                            }
                            exchange.setProperty("count", rows.size());
                            exchange.getMessage().setBody(rows);
                        })
                        .to("sql:" + INSERT + "?batch=true&dataSource=#warehouse&parametersCount=10")
                        .process(exchange -> {
                            connection.commit();
                            exchange.getMessage()
                                    .getHeader(KafkaConstants.MANUAL_COMMIT, KafkaManualCommit.class)
                                    .commit();
                            for (int row = exchange.getProperty("count", int.class); row > 0; row--) {
                                left.countDown();
                            }
                        }));
        camel.start();
        left.await();
        Runtime.getRuntime().halt(0);
    }
}
