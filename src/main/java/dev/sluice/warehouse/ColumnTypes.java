package dev.sluice.warehouse;

import dev.sluice.record.Type;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/** Gives the columns of one query's answer their types. */
@FunctionalInterface
public interface ColumnTypes {
    Type of(ResultSetMetaData shape, int column) throws SQLException;
}
