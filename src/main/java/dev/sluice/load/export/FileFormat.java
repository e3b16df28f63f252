package dev.sluice.load.export;

import dev.sluice.option.Option;
import dev.sluice.record.Schema;
import java.io.IOException;
import java.nio.file.Path;

enum FileFormat {
    PARQUET,
    CSV,
    JSONL;

    String ending(boolean gzip) {
        return "." + Option.word(this) + (gzip && this != PARQUET ? ".gz" : "");
    }

    PartWriter writer(Schema columns, boolean gzip, Path scratch) throws IOException {
        return this == PARQUET
                ? new ParquetParts(columns, gzip, scratch)
                : new TextParts(columns.names(), this == CSV, gzip);
    }
}
