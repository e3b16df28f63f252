package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.camel.util.FileUtil;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A Kafka broker in this process, on loopback. A second port asks for a password. It stops with the JVM. */
public final class KafkaBroker {
    public static final String USER = "etl";
    public static final String PASSWORD = "sluice-kafka-password";
    private static KafkaBroker shared;

    private final Path folder = Machine.newFolder("sluice-kafka-");
    private final String address = "127.0.0.1:" + Machine.freePort();
    private final String saslAddress = "127.0.0.1:" + Machine.freePort();
    private final AtomicInteger topics = new AtomicInteger();
    private final KafkaConfig config = new KafkaConfig(settings());
    private KafkaRaftServer server;
    private final Admin admin;

    private KafkaBroker() throws Exception {
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName("CONTROLLER")
                .addDirectory(folder.toString())
                .setMetadataLogDirectory(folder.toString())
                .run();
        start();
        admin = Admin.create(Map.of("bootstrap.servers", address));
    }

    public static synchronized KafkaBroker shared() {
        if (shared == null) {
            try {
                shared = new KafkaBroker();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        return shared;
    }

    public void start() {
        server = new KafkaRaftServer(config, Time.SYSTEM);
        server.startup();
    }

    public void stop() {
        server.shutdown();
        server.awaitShutdown();
    }

    public String address() {
        return address;
    }

    /** Takes SASL/PLAIN. */
    public String saslAddress() {
        return saslAddress;
    }

    /** The line of {@code application.properties} that names it. */
    public String properties() {
        return "camel.component.kafka.brokers=" + address;
    }

    public Admin admin() {
        return admin;
    }

    public String newTopic(int partitions) {
        return create("topic" + topics.incrementAndGet(), partitions);
    }

    /** Returns once every partition has its leader. */
    public String create(String topic, int partitions) {
        await(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all());
        Map<TopicPartition, OffsetSpec> all = new HashMap<>();
        for (int partition = 0; partition < partitions; partition++) {
            all.put(new TopicPartition(topic, partition), OffsetSpec.latest());
        }
        TestProject.await(() -> await(admin.listOffsets(all).all()));
        return topic;
    }

    public Producer<byte[], byte[]> producer(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", address);
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Sends texts without keys to the first partition. */
    public void send(String topic, String... values) {
        List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
        for (String value : values) {
            messages.add(message(topic, 0, null, value));
        }
        send(messages);
    }

    public void send(List<ProducerRecord<byte[], byte[]>> messages) {
        try (Producer<byte[], byte[]> producer = producer(Map.of())) {
            messages.stream().map(producer::send).toList().forEach(KafkaBroker::await);
        }
    }

    public static ProducerRecord<byte[], byte[]> message(String topic, int partition, String key, String value) {
        return new ProducerRecord<>(
                topic,
                partition,
                key == null ? null : key.getBytes(UTF_8),
                value == null ? null : value.getBytes(UTF_8));
    }

    public static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    private Map<String, String> settings() {
        String controller = "127.0.0.1:" + Machine.freePort();
        Map<String, String> settings = new HashMap<>();
        """
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@%3$s
        controller.listener.names=CONTROLLER
        listeners=PLAINTEXT://%1$s,SASL_PLAINTEXT://%2$s,CONTROLLER://%3$s
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_plaintext.plain.sasl.jaas.config=\
        org.apache.kafka.common.security.plain.PlainLoginModule required user_%4$s="%5$s";
        log.dirs=%6$s
        log.cleaner.enable=false
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        transaction.state.log.num.partitions=1
        group.initial.rebalance.delay.ms=0
        group.min.session.timeout.ms=1000
        broker.session.timeout.ms=120000
        broker.heartbeat.interval.ms=300
        """.formatted(address, saslAddress, controller, USER, PASSWORD, folder)
                .lines()
                .map(line -> line.split("=", 2))
                .forEach(setting -> settings.put(setting[0], setting[1]));
        return settings;
    }

    private void close() {
        admin.close(Duration.ZERO);
        stop();
        FileUtil.removeDir(folder.toFile());
    }
}
