package dev.sluice.source.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MeterTest {
    @Test
    void showsTheOldestWaitingChangeAndATableThatIsSilent() {
        Meter meter = new Meter();
        meter.watch("busy");
        meter.watch("silent");
        meter.waiting(Instant.now().minus(Duration.ofHours(2)));
        meter.waiting(Instant.now());
        assertThat(meter.status("cdc").lag().toHours()).isEqualTo(2);

        meter.loaded(Map.of("busy", 3L));
        meter.loaded(Map.of("busy", 4L));

        CaptureStatus status = meter.status("cdc");
        assertThat(status.lag()).isZero();
        assertThat(status.tables().get("busy").events()).isEqualTo(7);
        assertThat(status.tables()).containsEntry("silent", new CaptureStatus.Activity(0, null));
    }
}
