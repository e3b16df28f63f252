package dev.sluice.source.kafka;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import io.quarkus.kafka.client.runtime.SnappyRecorder;

/**
 * At each start, Quarkus would write Snappy's library to one fixed name in the temporary folder, which crashes every
 * other process that has it loaded. Snappy itself unpacks it under a new name, when a message needs it.
 */
@TargetClass(SnappyRecorder.class)
final class SnappySubstitution {
    @Substitute
    void loadSnappy(boolean fromSharedClassLoader) {}
}
