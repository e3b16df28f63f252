package dev.sluice.camel;

import dev.sluice.delivery.RunSummary;
import dev.sluice.fault.Fault;

/** Hears what becomes of a route's input. */
public interface RunListener {
    /** A delivery has ended, in whatever way. Of several attempts, only the last is told. */
    void delivered(RunSummary summary);

    /** Something failed outside any delivery. */
    void failed(Fault fault);

    /** Something that the user should know, such as why a file waits. */
    void notice(String message);
}
