package dev.sluice.source.kafka;

import dev.sluice.fault.Fault;
import dev.sluice.fault.Mistake;
import dev.sluice.fault.Outage;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * What a route reads, and how its clients connect.
 *
 * @param topics names separated by commas, or a pattern
 * @param startsAtEnd whether a route with no position passes over what the topics hold
 * @param client the consumer's properties, which hold secrets
 */
public record Subscription(String topics, boolean isPattern, boolean startsAtEnd, Map<String, Object> client) {
    List<String> names() {
        return Arrays.stream(topics.split(",")).map(String::strip).distinct().toList();
    }

    Pattern pattern() {
        return Pattern.compile(topics);
    }

    /** What a client threw, in words for the user. */
    Fault explain(Throwable thrown) {
        Fault fault = ExceptionUtils.throwableOfType(thrown, Fault.class);
        if (fault != null) {
            return fault;
        }
        Throwable root = ExceptionUtils.getRootCause(thrown);
        String kafka = "Kafka at " + client.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG);
        if (root instanceof TimeoutException) {
            return new Outage(kafka + " does not answer; check that it runs, and brokers and securityProtocol", thrown);
        }
        // A name that does not resolve is reported as wrong configuration, but may pass.
        boolean isWrong = (root instanceof ConfigException || root instanceof IllegalArgumentException)
                && !String.valueOf(root.getMessage()).contains("No resolvable");
        String message = kafka + ": " + (root.getMessage() == null ? root : root.getMessage());
        return isWrong ? new Mistake(message, thrown) : new Outage(message, thrown);
    }

    @Override
    public String toString() {
        return topics;
    }
}
