package dev.sluice.record;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;

/** How the names of columns are compared and spelt. */
public final class Names {
    private static final Pattern IGNORED = Pattern.compile("[\\s\\p{Z}\\p{Cf}_-]+");
    private static final Pattern HUMP =
            Pattern.compile("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll}{2})");
    private static final Pattern GAP = Pattern.compile("[\\s\\p{Z}-]+");
    private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}+|^[\\s\\p{Z}]+|[\\s\\p{Z}]+$");

    private Names() {}

    /** What is left of a name without case, spaces, {@code -} and {@code _}: equal for names that mean the same. */
    public static String fold(String name) {
        String plain = Normalizer.normalize(name, Normalizer.Form.NFKC);
        return IGNORED.matcher(plain).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** {@code InvoiceNo} and {@code Invoice No} as {@code invoice_no}. Other signs stay. */
    public static String snakeCase(String name) {
        String visible = INVISIBLE
                .matcher(Normalizer.normalize(name, Normalizer.Form.NFC))
                .replaceAll("");
        return GAP.matcher(HUMP.matcher(visible).replaceAll("_"))
                .replaceAll("_")
                .toLowerCase(Locale.ROOT);
    }
}
