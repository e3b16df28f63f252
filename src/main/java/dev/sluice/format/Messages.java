package dev.sluice.format;

import com.fasterxml.jackson.core.JsonPointer;
import dev.sluice.fault.Mistake;
import dev.sluice.option.Option;
import dev.sluice.option.Options;
import dev.sluice.record.Batch;
import dev.sluice.record.Batcher;
import dev.sluice.record.Broken;
import dev.sluice.record.Origin;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads many small messages into batches with one growing schema. A message that cannot be read is a broken record,
 * never a failure. End with {@link #flush}.
 */
public final class Messages {
    private final GrowingRows rows;
    private final Batcher batcher;
    private final CharsetDecoder decoder;
    private final Parser parser;

    /** Finds the records in the text of a message, and hands each to {@link #addMembers} or {@link #reject}. */
    interface Parser {
        void parse(CharBuffer text, Envelope envelope);
    }

    Messages(Options options, Charset charset, Origin origin, Consumer<Batch> out) {
        Format format =
                options.find(ReadOptions.FORMAT).orElse(options.has(ReadOptions.COLUMNS) ? Format.CSV : Format.JSON);
        char delimiter = options.find(ReadOptions.DELIMITER).orElse(format == Format.TSV ? '\t' : ',');
        JsonPointer records = options.find(ReadOptions.RECORDS).orElse(JsonPointer.empty());
        rows = new GrowingRows(delimiter == ',' ? origin : origin.with(Origin.DecimalMark.UNKNOWN));
        batcher = new Batcher(out);
        decoder = charset.newDecoder();
        parser = switch (format) {
            case JSON, JSONL -> new JsonMessages(records, format == Format.JSONL, this);
            case CSV, TSV -> new CsvMessages(options, delimiter, this);
            default ->
                throw new Mistake("format=%s cannot be read from these messages; they may be json, jsonl, csv or tsv"
                        .formatted(Option.word(format)));
        };
    }

    /** For a source that splits its messages into records itself. */
    public static Messages ofRecords(Origin origin, Consumer<Batch> out) {
        return new Reading(Options.of(Reading.OPTIONS, Map.of())).messages(origin, out);
    }

    /** Adds the records of a message in the reading's charset. */
    public void add(byte[] body, Envelope envelope) {
        try {
            parse(decoder.decode(ByteBuffer.wrap(body)), envelope);
        } catch (CharacterCodingException e) {
            String message = "the message has bytes that are not %s; set charset to the one it has";
            reject(envelope, new String(body, decoder.charset()), "charset", message.formatted(decoder.charset()));
        }
    }

    public void add(String text, Envelope envelope) {
        parse(CharBuffer.wrap(text.toCharArray()), envelope);
    }

    /** Adds a record that the source has split itself. */
    public void add(Map<String, ? extends @Nullable Object> record, Envelope envelope) {
        List<GrowingRows.Member> members = new ArrayList<>(record.size());
        record.forEach((name, value) -> members.add(new GrowingRows.Member(name, JavaValues.normalise(value))));
        addMembers(members, envelope);
    }

    public void reject(Envelope envelope, String text, String rule, String message) {
        rows.reject(new Broken(envelope.position(), text, rule, message), batcher);
    }

    /** Counts a message that is left out on purpose. */
    public void filter(Envelope envelope, String text, String why) {
        rows.reject(new Broken(envelope.position(), text, "filter", why, true), batcher);
    }

    public void flush() {
        batcher.flush();
    }

    void addMembers(List<GrowingRows.Member> members, Envelope envelope) {
        envelope.fields().forEach((name, value) -> members.add(new GrowingRows.Member(name, value)));
        rows.add(members, envelope, batcher);
    }

    private void parse(CharBuffer text, Envelope envelope) {
        if (text.hasRemaining() && text.charAt(0) == '\uFEFF') {
            text.get();
        }
        if (text.chars().allMatch(Character::isWhitespace)) {
            reject(envelope, text.toString(), "empty", "the message is empty");
        } else {
            parser.parse(text, envelope);
        }
    }
}
