import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Creates a topic, and sends it each line of a file. Arguments: brokers, topic, file. */
public class FillTopic {
    public static void main(String[] arguments) throws Exception {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", arguments[0], "batch.size", 262_144, "linger.ms", 50);
        try (var admin = Admin.create(settings);
                var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
                var lines = Files.lines(Path.of(arguments[2]))) {
            admin.createTopics(List.of(new NewTopic(arguments[1], 4, (short) 1)))
                    .all()
                    .get();
            lines.forEach(line -> producer.send(new ProducerRecord<>(arguments[1], line.getBytes(UTF_8))));
        }
    }
}
