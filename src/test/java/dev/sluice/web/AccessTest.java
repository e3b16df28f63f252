package dev.sluice.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestProject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AccessTest {
    @AutoClose
    private final TestProject project =
            new TestProject().routeFrom("platform-http:/events", "events", "read", "load:t");

    @Test
    void withoutATokenOnlyThisMachineIsServed() throws IOException {
        URI server = project.serve().uri("");
        assertThat(post(server, "Host: localhost")).startsWith("HTTP/1.1 200");
        assertThat(post(server, "Host: [::1]:8080", "Origin: http://[::1]:8080"))
                .startsWith("HTTP/1.1 200");
        assertThat(post(server, "Host: localhost", "X-Forwarded-For: 192.0.2.1"))
                .contains("403", "sluice.events.token");
        assertThat(post(server, "Host: localhost.example", "Origin: http://localhost.example"))
                .startsWith("HTTP/1.1 403");
        assertThat(post(server, "Host: localhost", "Origin: https://other.example"))
                .contains("403", "allowed-origins");
        assertThat(post(server, "Host: localhost", "Sec-Fetch-Site: same-site")).startsWith("HTTP/1.1 403");
    }

    @Test
    void aTokenIsAskedOfEveryoneAndAListedSiteMaySendIt() throws IOException {
        project.set("sluice.events.token=let-me-in\nsluice.events.allowed-origins=https://shop.example");
        URI server = project.serve().uri("");
        String token = "Authorization: Bearer let-me-in";
        assertThat(post(server, "Host: localhost")).startsWith("HTTP/1.1 401");
        assertThat(post(server, "Host: localhost", token + "x")).startsWith("HTTP/1.1 401");
        assertThat(post(server, "Host: etl.example", token, "Origin: https://other.example"))
                .startsWith("HTTP/1.1 403");
        assertThat(post(server, "Host: etl.example", token, "Origin: https://shop.example"))
                .startsWith("HTTP/1.1 200")
                .containsIgnoringCase("Access-Control-Allow-Origin: https://shop.example");
        assertThat(send(server, "OPTIONS", "Host: etl.example", "Origin: https://shop.example"))
                .startsWith("HTTP/1.1 204")
                .contains("Idempotency-Key");
    }

    private static String post(URI server, String... headers) throws IOException {
        return send(server, "POST", headers);
    }

    /** Java's own client does not let a caller set Host. */
    private static String send(URI server, String method, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.getPort())) {
            socket.setSoTimeout(60_000);
            String request = "%s /events HTTP/1.1\r\n%s\r\nConnection: close\r\nContent-Length: 7\r\n\r\n{\"a\":1}";
            socket.getOutputStream()
                    .write(request.formatted(method, String.join("\r\n", headers))
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
