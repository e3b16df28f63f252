package dev.sluice.warehouse;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Finds {@code :name} in a user's SQL, outside its strings, quoted names, comments and {@code ::} casts. */
public final class NamedParameters {
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|\"[^\"]*+\"|`[^`]*+`|--[^\\n]*+|/\\*.*?\\*/|\\$\\$.*?\\$\\$|::++|(?<![\\w\\]]):([A-Za-z_]\\w*+)",
            Pattern.DOTALL);

    private NamedParameters() {}

    /** The statement without the semicolons that end it, so that it can stand in brackets. */
    public static String unterminated(String sql) {
        String code = TOKEN.matcher(sql)
                .replaceAll(token ->
                        (token.group().matches("(?s)(--|/\\*).*") ? " " : "x").repeat(token.end() - token.start()));
        return sql.substring(0, StringUtils.stripEnd(code, "; \t\r\n").length());
    }

    /** Puts the SQL that {@code replacement} gives for a name in the place of each parameter, from the left. */
    public static String replace(String sql, UnaryOperator<String> replacement) {
        return TOKEN.matcher(sql)
                .replaceAll(token -> Matcher.quoteReplacement(
                        token.group(1) == null ? token.group() : replacement.apply(token.group(1))));
    }
}
