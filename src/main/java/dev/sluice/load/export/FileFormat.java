package dev.sluice.load.export;

import dev.sluice.option.Option;
import dev.sluice.record.Schema;
import java.io.IOException;

enum FileFormat {
    PARQUET,
    CSV,
    JSONL;

    String ending(boolean gzip) {
        return "." + Option.word(this) + (gzip && this != PARQUET ? ".gz" : "");
    }

    PartWriter writer(Schema columns, boolean gzip) throws IOException {
        return this == PARQUET ? new ParquetParts(columns, gzip) : new TextParts(columns.names(), this == CSV, gzip);
    }
}
