package dev.sluice.delivery;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.sluice.record.Change;
import dev.sluice.record.Json;
import dev.sluice.record.Origin;
import dev.sluice.record.Row;
import dev.sluice.record.Values;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A record as it was read.
 *
 * @param record a JSON object of its columns; for a record that could not be split into columns, its text
 */
record Original(
        String source,
        String position,
        String record,
        @Nullable Change change) {

    static Original of(Origin origin, Row row) {
        return of(origin, row.position(), row.asRead(), row.change());
    }

    static Original of(Origin origin, String position, @Nullable Object[] values, @Nullable Change change) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = Spool.JSON.createGenerator(text)) {
            json.writeStartObject();
            for (int i = 0; i < values.length; i++) {
                json.writeFieldName(origin.schema().get(i).name());
                write(json, values[i]);
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Original(origin.source(), position, text.toString(), change);
    }

    static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof String text) {
            json.writeString(text);
        } else if (value instanceof Long
                || value instanceof BigDecimal
                || value instanceof Boolean
                || value instanceof Json) {
            json.writeRawValue(Values.text(value));
        } else {
            json.writeString(Values.text(value));
        }
    }
}
