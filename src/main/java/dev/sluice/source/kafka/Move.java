package dev.sluice.source.kafka;

import dev.sluice.fault.Outage;

/** The stretch of one partition that was read. */
record Move(Offset from, Offset to) {
    Move then(Move later) {
        if (!to.equals(later.from)) {
            throw new Outage("a partition's position was moved while it was read, so this batch is dropped");
        }
        return new Move(from, later.to);
    }
}
