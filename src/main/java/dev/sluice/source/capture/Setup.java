package dev.sluice.source.capture;

import dev.sluice.delivery.RunRequest;
import dev.sluice.fault.DeliveryFault;

/**
 * What stays the same while a stream is open.
 *
 * @param connection the source's name in the project
 */
record Setup(CaptureOptions options, Log log, RunRequest request, String connection) {

    /** The failure of a position from which the log cannot be read. */
    DeliveryFault lost(String why) {
        return new DeliveryFault(
                "the log of %s cannot be read from the stored position: %s. Changes may be missing; take a new snapshot with \"sluice state reset %s\""
                        .formatted(connection, why, request.route()));
    }
}
