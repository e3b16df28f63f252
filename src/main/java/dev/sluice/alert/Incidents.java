package dev.sluice.alert;

import java.util.Optional;

/** Where incidents are kept, and their messages wait. */
interface Incidents {
    Optional<Incident> find(String key);

    void save(Incident incident);

    void post(String endpoint, Announcement announcement);
}
