package dev.sluice.workflow;

import dev.sluice.option.YamlNode;

/** The name of a step or a workflow, and the file and line that use it. */
public record Reference(String name, String place) {
    static Reference of(YamlNode node) {
        return new Reference(node.text(), node.place());
    }
}
