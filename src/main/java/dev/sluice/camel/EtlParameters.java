package dev.sluice.camel;

import java.util.stream.Collectors;
import org.apache.camel.dsl.yaml.common.exception.YamlDeserializationException;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Writes the {@code parameters} of {@code etl:} endpoints into their URIs before Camel does, which would split a value
 * at {@code &} and refuse a list.
 */
final class EtlParameters {
    private EtlParameters() {}

    static void fold(MappingNode endpoint) {
        if (!(valueOf(endpoint, "uri") instanceof ScalarNode uri
                && EtlUri.matches(uri.getValue())
                && valueOf(endpoint, "parameters") instanceof MappingNode parameters)) {
            return;
        }
        StringBuilder text = new StringBuilder(uri.getValue());
        for (NodeTuple parameter : parameters.getValue()) {
            String value = text(parameter.getValueNode());
            text.append(text.indexOf("?") < 0 ? '?' : '&')
                    .append(text(parameter.getKeyNode()))
                    .append('=');
            text.append(
                    value.startsWith("RAW(") ? value : (value.contains(")&") ? "RAW{%s}" : "RAW(%s)").formatted(value));
        }
        Node folded = new ScalarNode(
                Tag.STR, true, text.toString(), ScalarStyle.DOUBLE_QUOTED, uri.getStartMark(), uri.getEndMark());
        endpoint.getValue().removeIf(entry -> hasKey(entry, "parameters"));
        endpoint.getValue()
                .replaceAll(entry -> hasKey(entry, "uri") ? new NodeTuple(entry.getKeyNode(), folded) : entry);
    }

    private static String text(Node node) {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream().map(EtlParameters::text).collect(Collectors.joining(","));
        }
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw new YamlDeserializationException(
                node, "a parameter is a text or a list; put a value with braces in quotes");
    }

    private static @Nullable Node valueOf(MappingNode mapping, String key) {
        return mapping.getValue().stream()
                .filter(entry -> hasKey(entry, key))
                .map(NodeTuple::getValueNode)
                .findFirst()
                .orElse(null);
    }

    private static boolean hasKey(NodeTuple entry, String key) {
        return entry.getKeyNode() instanceof ScalarNode name && name.getValue().equals(key);
    }
}
