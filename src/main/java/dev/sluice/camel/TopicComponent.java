package dev.sluice.camel;

import dev.sluice.option.Option;
import dev.sluice.option.Options;
import dev.sluice.project.Settings;
import dev.sluice.source.Cut;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.camel.component.kafka.KafkaComponent;
import org.apache.camel.component.kafka.KafkaEndpoint;
import org.apache.camel.component.kafka.KafkaEndpointConfigurer;
import org.apache.camel.spi.PropertyConfigurer;
import org.apache.camel.util.StringHelper;

/** Camel's {@code kafka:} component, with the project's settings, and a consumer that loads each message once. */
final class TopicComponent extends KafkaComponent {
    private static final String SETTINGS = "camel.component.kafka.";
    private static final Pattern BROKERS =
            Pattern.compile("(?i)[?&](brokers|additionalProperties.bootstrap.servers)=[^&]");
    private static final String ADDITIONAL = "additionalProperties";

    private final Routes routes;

    TopicComponent(Routes routes) {
        this.routes = routes;
    }

    /** Why a route that begins here cannot run, if it reads Kafka and no brokers are named. */
    static Optional<String> absence(Address from, Settings settings) {
        boolean isAbsent = from.scheme().equals("kafka")
                && !BROKERS.matcher(from.uri()).find()
                && settings.find(SETTINGS + "brokers")
                        .or(() -> settings.find(SETTINGS + "configuration.brokers"))
                        .isEmpty();
        return isAbsent
                ? Optional.of(
                        "no Kafka brokers are set; add %sbrokers=HOST:PORT to %s".formatted(SETTINGS, Settings.FILE))
                : Optional.empty();
    }

    @Override
    public PropertyConfigurer getEndpointPropertyConfigurer() {
        return new KafkaEndpointConfigurer();
    }

    @Override
    protected KafkaEndpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters)
            throws Exception {
        addSettings(parameters);
        Map<String, String> cut = new HashMap<>();
        for (Option<?> option : Cut.OPTIONS) {
            if (parameters.containsKey(option.name())) {
                cut.put(option.name(), String.valueOf(parameters.remove(option.name())));
            }
        }
        Set<String> stated = Set.copyOf(parameters.keySet());
        KafkaEndpoint stock = super.createEndpoint(uri, remaining, parameters);
        TopicEndpoint endpoint = new TopicEndpoint(uri, this, routes, Cut.of(Options.of(Cut.OPTIONS, cut)), stated);
        endpoint.setConfiguration(stock.getConfiguration());
        endpoint.setLazyStartProducer(stock.isLazyStartProducer());
        endpoint.setBridgeErrorHandler(stock.isBridgeErrorHandler());
        return endpoint;
    }

    /** What {@code camel.component.kafka.*} sets holds for every endpoint that does not say otherwise. */
    private void addSettings(Map<String, Object> parameters) {
        Settings settings = routes.project().settings();
        for (String key : settings.keys()) {
            if (key.startsWith(SETTINGS)) {
                settings.find(key).ifPresent(value -> parameters.putIfAbsent(optionOf(key), value));
            }
        }
    }

    /** Takes {@code group-id}, and the {@code group.id} that the environment's {@code GROUP_ID} gives. */
    private static String optionOf(String key) {
        String name = key.substring(SETTINGS.length()).replaceFirst("^configuration\\.", "");
        String property = name.replaceFirst("(?i)^additional[.-]?properties[.\\[]", "");
        return property.equals(name)
                ? StringHelper.dashToCamelCase(name.replace('.', '-'))
                : ADDITIONAL + "." + property.replace("]", "");
    }
}
