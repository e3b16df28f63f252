package dev.sluice.web;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import org.apache.camel.CamelContext;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpRouter;

/** The server behind {@code platform-http:}. It listens under {@code sluice serve} only. */
public final class WebServer {
    private WebServer() {}

    /** Where handlers are mounted. They run on an event loop, which they must not block. */
    public static Router router(CamelContext context) {
        return context.getRegistry().mandatoryFindSingleByType(VertxPlatformHttpRouter.class);
    }

    public static Future<Void> answer(HttpServerResponse response, int status, String json) {
        return response.setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .putHeader("X-Content-Type-Options", "nosniff")
                .end(json);
    }

    /** Answers with {@code {"error": reason}}. */
    public static Future<Void> refuse(HttpServerResponse response, int status, String reason) {
        return answer(
                response,
                status,
                JsonNodeFactory.instance.objectNode().put("error", reason).toString());
    }
}
