package dev.sluice.promise;

import dev.sluice.testing.TestProject;

/** A route of the suite. Most append, so that a record which is loaded twice shows. */
record Route(String id, String from, String reader, String table, Load load) {
    enum Load {
        /** With no rule and no summary, so that rows go straight into the table. */
        STRAIGHT,
        APPEND,
        UPSERT
    }

    Route(String id, String from, String reader) {
        this(id, from, reader, id, Load.APPEND);
    }

    boolean isStaged() {
        return load != Load.STRAIGHT;
    }

    boolean isCapture() {
        return from.startsWith("debezium-");
    }

    String summary() {
        return table + "_total";
    }

    /** Editions differ in their files, but load alike. */
    void write(TestProject project, int edition) {
        project.table(
                table, """
                owner: team%d
                fields: {id: {type: int}, bucket: {type: int}, qty: {type: int, min: %s}}
                """.formatted(edition, isStaged() ? 0 : 1) + (isStaged() ? "rules: {not_zero: qty <> 0}" : ""));
        if (isStaged()) {
            project.table(summary(), """
                    summaryOf: %s
                    groupBy: {bucket: bucket}
                    measures: {records: count(*), ids: sum(id)}
                    """.formatted(table));
        }
        String mode = load == Load.UPSERT ? "?mode=upsert&key=id" : "";
        project.routeYaml(id, """
                - route:
                    id: %s
                    from:
                      uri: '%s'
                      steps:
                        - to: 'etl:%s'
                        - setHeader: {name: edition, constant: '%d'}
                        - to: etl:validate:%s
                        %s
                        - to: etl:load:%5$s%s
                """.formatted(
                        id, from, reader, edition, table, isStaged() ? "- to: etl:aggregate:" + summary() : "", mode));
    }
}
