package dev.sluice.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.KafkaBroker;
import dev.sluice.testing.Machine;
import dev.sluice.testing.PostgresServer;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestProject;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Two real processes on a topic of numbered messages, under seeded faults. */
class KafkaReplicasIT {
    private static final int ROUNDS = Integer.getInteger("sluice.faults", 4);
    private static final int PARTITIONS = 4;
    private static final int BUCKETS = 5;
    private static final int SESSION_MILLIS = 2000;

    private final Random random = new Random(Long.getLong("sluice.seed", 1));
    private final KafkaBroker broker = KafkaBroker.shared();
    private final String topic = broker.newTopic(PARTITIONS);
    private final Producer<byte[], byte[]> producer = broker.producer(Map.of());
    private final PostgresServer server = new PostgresServer();
    private final TestDatabase warehouse = server.newDatabase();
    private final List<Replica> replicas = List.of(new Replica(), new Replica());
    private int sent;

    @AfterEach
    void close() {
        replicas.forEach(replica -> replica.project.close());
        producer.close();
        server.close();
    }

    @Test
    void everyNumberIsLoadedOnceAndTheSummaryIsRight() throws InterruptedException {
        replicas.forEach(Replica::start);
        for (int round = 0; round < ROUNDS; round++) {
            awaitBothAtWork();
            sendFor(200 + random.nextInt(600));
            Replica victim = replicas.get(random.nextInt(replicas.size()));
            if (round == ROUNDS / 2) {
                server.stop();
                sendFor(500);
                server.start();
            }
            if (round % 2 == 0) {
                victim.process.destroyForcibly().waitFor();
                victim.start();
            } else {
                victim.signal("STOP");
                // Long enough, mostly, for the group to give its partitions away.
                sendFor(SESSION_MILLIS + random.nextInt(SESSION_MILLIS));
                victim.signal("CONT");
            }
            sendFor(500);
        }
        producer.flush();

        TestProject observer = replicas.get(0).project;
        observer.awaitRows("select count(distinct n), min(n), max(n) from numbers", sent + ",1," + sent);
        replicas.forEach(replica -> replica.process.destroy());
        replicas.forEach(replica -> replica.process.onExit().join());
        assertThat(observer.run("numbers").read()).isZero();
        assertThat(observer.rows("select count(*) from numbers")).containsExactly(Integer.toString(sent));
        assertThat(observer.rows("select bucket, numbers, total from totals order by bucket"))
                .isEqualTo(IntStream.range(0, BUCKETS).mapToObj(this::summaryOf).toList());
    }

    private String summaryOf(int bucket) {
        var numbers = IntStream.rangeClosed(1, sent)
                .filter(n -> n % BUCKETS == bucket)
                .summaryStatistics();
        return bucket + "," + numbers.getCount() + "," + numbers.getSum();
    }

    /** Each has committed since this call, so that the next fault meets a process at work. */
    private void awaitBothAtWork() {
        List<Long> before = replicas.stream().map(Replica::commits).toList();
        TestProject.await(() -> {
            sendFor(100);
            for (int index = 0; index < replicas.size(); index++) {
                Replica replica = replicas.get(index);
                assertThat(replica.commits()).as(replica.project.processLog()).isGreaterThan(before.get(index));
            }
        });
    }

    private void sendFor(int millis) throws InterruptedException {
        for (int slept = 0; slept < millis; slept += 10) {
            for (int count = 0; count < 10; count++) {
                String value = "{\"n\":%d,\"bucket\":%d}".formatted(++sent, sent % BUCKETS);
                var unused = producer.send(KafkaBroker.message(topic, sent % PARTITIONS, null, value));
            }
            Thread.sleep(10);
        }
    }

    private final class Replica {
        private final TestProject project = new TestProject()
                .set(warehouse.properties("sluice.warehouse") + broker.properties())
                .set("quarkus.http.port=" + Machine.freePort())
                .table("numbers", "fields: {n: {type: bigint}, bucket: {type: int}}")
                .table("totals", """
                        summaryOf: numbers
                        groupBy: {bucket: bucket}
                        measures: {numbers: count(*), total: sum(n)}
                        """)
                .routeFrom(
                        "kafka:%s?batchTime=50ms&heartbeatIntervalMs=200&sessionTimeoutMs=%d"
                                .formatted(topic, SESSION_MILLIS),
                        "numbers",
                        "read",
                        "validate:numbers",
                        "aggregate:totals",
                        "load:numbers");
        private Process process;

        void start() {
            process = project.spawn("serve");
        }

        void signal(String name) {
            Machine.run(project.folder(), List.of("sh", "-c", "kill -%s %d".formatted(name, process.pid())));
        }

        long commits() {
            return project.processLog()
                    .lines()
                    .filter(line -> line.contains(", loaded "))
                    .count();
        }
    }
}
