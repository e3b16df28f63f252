package dev.sluice.camel;

import dev.sluice.fault.Mistake;
import dev.sluice.fault.Outage;
import dev.sluice.option.Options;
import dev.sluice.project.Connections;
import dev.sluice.project.Project;
import dev.sluice.source.extract.Extract;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.ToDefinition;

/** Tries a route's extractions on their databases, for {@code sluice check}. */
final class Probes {
    private Probes() {}

    /** Adds what is wrong to the mistakes, and what could not be tried to the notes. */
    static void extractions(
            CamelContext context, Project project, EtlRoute route, List<Mistake> mistakes, List<String> notes) {
        for (ToDefinition step :
                ProcessorDefinitionHelper.filterTypeInOutputs(route.definition().getOutputs(), ToDefinition.class)) {
            Address address = Address.of(context, step.getEndpointUri(), RouteFiles.placeOf(step));
            EtlUri uri = EtlUri.matches(address.uri()) ? EtlUri.parse(address.uri()) : null;
            // The warehouse's tables may be for other routes to make.
            if (uri != null && uri.kind().equals("extract") && !uri.argument().equals(Connections.WAREHOUSE)) {
                try {
                    new Extract(uri.argument(), Options.of(Extract.OPTIONS, uri.options())).probe(project);
                } catch (Mistake mistake) {
                    mistakes.add(mistake.at(address.place()));
                } catch (Outage outage) {
                    notes.add(project.redact(address.place() + ": not tried; " + outage.getMessage()));
                }
            }
        }
    }
}
