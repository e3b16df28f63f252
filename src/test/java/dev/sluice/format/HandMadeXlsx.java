package dev.sluice.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes a 1904 workbook from its XML, for what the writing library cannot make. Style 1 is a date. */
final class HandMadeXlsx {
    private static final String LINK = "<Relationship Id='%1$s' Type='urn:office/%1$s' Target='%2$s'/>";

    private HandMadeXlsx() {}

    static void write(OutputStream out, int level, Stream<String> strings, Stream<String> rows) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(out)) {
            zip.setLevel(level);
            part(zip, "_rels/.rels", "Relationships", Stream.of(LINK.formatted("officeDocument", "xl/book.xml")));
            part(
                    zip,
                    "xl/_rels/book.xml.rels",
                    "Relationships",
                    Stream.of(
                            LINK.formatted("worksheet", "/xl/sheet.xml"),
                            LINK.formatted("styles", "styles.xml"),
                            LINK.formatted("sharedStrings", "../xl/strings.xml")));
            part(
                    zip,
                    "xl/book.xml",
                    "workbook",
                    Stream.of("<workbookPr date1904='true'/><sheets><sheet name='data' id='worksheet'/></sheets>"));
            part(zip, "xl/styles.xml", "styleSheet", Stream.of("<cellXfs><xf/><xf numFmtId='14'/></cellXfs>"));
            part(zip, "xl/strings.xml", "sst", strings);
            part(zip, "xl/sheet.xml", "sheetData", rows);
        }
    }

    private static void part(ZipOutputStream zip, String name, String root, Stream<String> content) throws IOException {
        zip.putNextEntry(new ZipEntry(name));
        zip.write(("<" + root + ">").getBytes(UTF_8));
        for (Iterator<String> pieces = content.iterator(); pieces.hasNext(); ) {
            zip.write(pieces.next().getBytes(UTF_8));
        }
        zip.write(("</" + root + ">").getBytes(UTF_8));
    }
}
