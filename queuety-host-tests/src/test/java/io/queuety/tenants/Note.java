package io.queuety.tenants;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.TenantId;

/** It lies outside the hosts' package, since an application that finds it must have a tenant for every session. */
@Entity
public class Note {

    @Id
    String author;

    @TenantId
    String tenant;

    Note() {}

    public Note(String author) {
        this.author = author;
    }
}
