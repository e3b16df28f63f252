/** MariaDB or MySQL, loaded by LOAD DATA. */
@NullMarked
package dev.sluice.warehouse.mariadb;

import org.jspecify.annotations.NullMarked;
