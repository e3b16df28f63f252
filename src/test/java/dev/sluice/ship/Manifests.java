package dev.sluice.ship;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Path;

/** Reads the files under {@code k8s}. A key that the Kubernetes model lacks is an error. */
final class Manifests {
    static final Path ROOT = Path.of("k8s");

    private static final ObjectMapper STRICT = new YAMLMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .setAnnotationIntrospector(new JacksonAnnotationIntrospector() {
                private static final long serialVersionUID = 1;

                /** The model would otherwise keep unknown keys as additional properties. */
                @Override
                public Boolean hasAnySetter(Annotated member) {
                    return false;
                }
            });

    private Manifests() {}

    static JsonNode tree(Path file) throws IOException {
        return STRICT.readTree(file.toFile());
    }

    static <T> T as(JsonNode tree, Class<T> model) throws IOException {
        return STRICT.treeToValue(tree, model);
    }

    static <T> T read(String file, Class<T> model) throws IOException {
        return as(tree(ROOT.resolve(file)), model);
    }
}
