/**
 * All SQL. The {@code Jdbc} classes run on every database, and the {@code Postgres} ones replace their hot paths with
 * single statements. In a statement, <code>{now}</code> is the database's clock, a collection fills {@code IN (?)}, and a
 * comment that starts with {@code !} is an index hint that only MySQL and MariaDB read.
 */
@NullMarked
package io.queuety.internal.jdbc;

import org.jspecify.annotations.NullMarked;
