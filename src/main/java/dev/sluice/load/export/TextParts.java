package dev.sluice.load.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.sluice.format.JsonText;
import dev.sluice.load.Posting;
import dev.sluice.record.Values;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** CSV with a header, in which NULL is nothing and an empty text is a pair of quotes; or JSON Lines. */
final class TextParts implements PartWriter {
    private static final int BUFFER = 1 << 16;

    private final List<String> names;
    private final boolean isCsv;
    private final boolean gzip;
    private Writer out = Writer.nullWriter();
    private @Nullable CsvWriter csv;

    TextParts(List<String> names, boolean isCsv, boolean gzip) {
        this.names = names;
        this.isCsv = isCsv;
        this.gzip = gzip;
    }

    @Override
    public void begin(Path file) throws IOException {
        OutputStream bytes = Files.newOutputStream(file);
        out = new BufferedWriter(
                new OutputStreamWriter(gzip ? new GZIPOutputStream(bytes, BUFFER) : bytes, UTF_8), BUFFER);
        if (isCsv) {
            csv = CsvWriter.builder()
                    .lineDelimiter(LineDelimiter.LF)
                    .quoteStrategy(QuoteStrategies.EMPTY)
                    .build(out)
                    .writeRecord(names);
        }
    }

    @Override
    public void write(@Nullable Object[] values) throws IOException {
        if (csv == null) {
            // A line break in a JSON value can only be white space between its parts.
            out.write(JsonText.of(Posting.members(names, values))
                    .replace('\n', ' ')
                    .replace('\r', ' '));
            out.write('\n');
            return;
        }
        @Nullable String[] fields = new String[values.length];
        for (int i = 0; i < fields.length; i++) {
            Object value = values[i];
            fields[i] = value == null ? null : Values.text(value);
        }
        csv.writeRecord(fields);
    }

    @Override
    public void end() throws IOException {
        if (csv != null) {
            csv.flush();
        }
        out.close();
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
