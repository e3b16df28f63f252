package dev.sluice.source.extract;

import dev.sluice.delivery.Delivery;
import dev.sluice.fault.Mistake;
import dev.sluice.record.Values;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** A route's stored watermark, which people may read and set, and the window that belongs to just that value. */
final class Position {
    private static final String WATERMARK = "watermark";
    private static final String WINDOW = "window";

    private final Optional<String> watermark;
    private final Optional<String> window;

    Position(Delivery delivery) {
        boolean isFresh = delivery.request().sample() > 0;
        watermark = delivery.position(WATERMARK).filter(stored -> !isFresh);
        window = delivery.position(WINDOW).filter(stored -> !isFresh);
    }

    boolean isStart() {
        return watermark.isEmpty() && window.isEmpty();
    }

    long watermark(Scale scale) {
        return watermark.map(scale::parse).orElse(Scale.NONE);
    }

    /**
     * Fills the window, unless the watermark was set by hand since. Returns how many rows without a mark were loaded.
     *
     * @param subject what the watermark is of
     */
    long restore(String subject, Scale scale, Window into) {
        if (window.isEmpty()) {
            return 0;
        }
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(window.get())))))) {
            String stored = in.readUTF();
            boolean wasSetByHand = !in.readUTF().equals(watermark.orElse(""));
            if (!wasSetByHand && !stored.equals(subject)) {
                throw new Mistake("the route's position is that of %s, not of %s; use \"sluice state reset\" or \"set\""
                        .formatted(stored, subject));
            }
            long unmarked = in.readLong();
            if (!wasSetByHand && in.readBoolean() == into instanceof Gaps) {
                into.read(in);
            }
            return unmarked;
        } catch (IOException | IllegalArgumentException e) {
            throw new Mistake("the window of the route's position cannot be read; use \"sluice state reset\"", e);
        }
    }

    static void store(Delivery delivery, String subject, Scale scale, long mark, long unmarked, Window window) {
        String text = mark == Scale.NONE ? "" : Values.text(scale.value(mark));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            out.writeUTF(subject);
            out.writeUTF(text);
            out.writeLong(unmarked);
            out.writeBoolean(window instanceof Gaps);
            window.write(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!text.isEmpty()) {
            delivery.advance(WATERMARK, text);
        }
        delivery.advance(WINDOW, Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }
}
