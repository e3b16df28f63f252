package dev.sluice.console;

import dev.sluice.camel.Routes;
import dev.sluice.option.Option;
import dev.sluice.project.Project;
import dev.sluice.web.Access;
import io.vertx.ext.web.Router;
import java.util.List;

/** The web page and its JSON API, under {@code /console/}. */
public final class Console implements AutoCloseable {
    public static final Option<String> TOKEN = Option.text(
            "sluice.console.token", "What the console asks for. Without it, the console serves this machine only.");
    public static final Option<List<String>> ORIGINS =
            Option.names("sluice.console.allowed-origins", "The other sites whose pages may use the console's API.");

    /** After the routes that a project mounts, which may want the root for themselves. */
    private static final int LATE = 4000;

    private final Project project;
    private final Routes routes;
    private final Jobs jobs;
    private final Replies replies;

    public Console(Project project, Routes routes) {
        this.project = project;
        this.routes = routes;
        this.jobs = new Jobs(project);
        this.replies = new Replies(project);
    }

    public void mount(Router router) {
        router.get("/").order(LATE).handler(context -> context.redirect("console/"));
        router.route("/console/*").handler(Assets::protect);
        router.route("/console/api/*").handler(new Access(project.settings(), TOKEN, ORIGINS));

        RunHistory history = new RunHistory(project);
        Overview overview = new Overview(project, routes, jobs);
        RejectBrowser rejects = new RejectBrowser(project);
        Controls controls = new Controls(routes, jobs);
        router.get("/console/api/overview").handler(replies.json(200, request -> overview.read()));
        router.get("/console/api/runs").handler(replies.json(200, history::list));
        router.get("/console/api/runs/:id").handler(replies.json(200, history::one));
        router.get("/console/api/days").handler(replies.json(200, history::days));
        router.get("/console/api/rejects").handler(replies.json(200, request -> rejects.tables()));
        router.get("/console/api/rejects/:table").handler(replies.json(200, rejects::page));
        router.get("/console/api/rejects/:table/reasons").handler(replies.json(200, rejects::reasons));
        router.get("/console/api/rejects/:table/export").handler(replies.file(rejects::export));
        router.get("/console/api/lineage")
                .handler(replies.json(200, request -> new Lineage(routes.sketches(), project.tables()).json()));
        router.get("/console/api/jobs/:id").handler(replies.json(200, request -> jobs.one(request.number("id", 0))));
        router.post("/console/api/routes/:route/run").handler(replies.json(202, controls::run));
        router.post("/console/api/routes/:route/pause")
                .handler(replies.json(200, request -> controls.pause(request, true)));
        router.post("/console/api/routes/:route/resume")
                .handler(replies.json(200, request -> controls.pause(request, false)));
        router.post("/console/api/rejects/:table/replay").handler(replies.json(202, controls::replay));
        router.get("/console/*").handler(replies.on(Assets::send));
    }

    @Override
    public void close() {
        replies.close();
        jobs.close();
    }
}
