package dev.sluice.promise;

import dev.sluice.testing.KafkaBroker;
import dev.sluice.testing.TestProject;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;

/** A topic whose partitions the replicas share. Its producer is idempotent, so a broker's restart repeats nothing. */
final class TopicFeed extends Feed {
    private static final int PARTITIONS = 4;

    private final String topic = KafkaBroker.shared().newTopic(PARTITIONS);
    private final Producer<byte[], byte[]> producer = KafkaBroker.shared().producer(Map.of());

    TopicFeed(TestProject project) {
        project.set(KafkaBroker.shared().properties());
    }

    @Override
    List<Route> routes() {
        String options = "?batchTime=200ms&heartbeatIntervalMs=300&sessionTimeoutMs=3000";
        return List.of(new Route("messages", "kafka:" + topic + options, "read"));
    }

    @Override
    void put(Numbers numbers) {
        numbers.ids()
                .mapToObj(id -> producer.send(KafkaBroker.message(topic, id % PARTITIONS, null, Numbers.json(id))))
                .toList()
                .forEach(KafkaBroker::await);
    }

    @Override
    public void close() {
        producer.close();
    }
}
