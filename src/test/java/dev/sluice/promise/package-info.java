/** Real processes load numbered records from every source while faults strike. See docs/fault-suite.md. */
package dev.sluice.promise;
