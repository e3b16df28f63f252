package dev.sluice.cli;

import dev.sluice.fault.DeliveryFault;
import dev.sluice.fault.Fault;
import dev.sluice.fault.Mistake;
import java.util.List;
import java.util.stream.Stream;

/** What the program's exit code says. */
final class ExitCode {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int MISTAKE = 2;
    static final int BLOCKED = 3;

    private ExitCode() {}

    static int of(Fault fault) {
        if (fault instanceof Mistake) {
            return MISTAKE;
        }
        return fault instanceof DeliveryFault delivery && delivery.isBlocked() ? BLOCKED : FAILED;
    }

    /** Of several faults: a mistake before a failure, and a failure before a block. */
    static int of(List<Fault> faults) {
        List<Integer> codes = faults.stream().map(ExitCode::of).toList();
        return Stream.of(MISTAKE, FAILED, BLOCKED)
                .filter(codes::contains)
                .findFirst()
                .orElse(DONE);
    }
}
