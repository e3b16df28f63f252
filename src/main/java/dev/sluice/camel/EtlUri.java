package dev.sluice.camel;

import dev.sluice.fault.Mistake;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ObjectUtils;

/** The parts of {@code etl:kind:argument?name=value}. Values are taken as written; only {@code &} needs RAW(). */
record EtlUri(String kind, String argument, Map<String, String> options) {
    static final String SCHEME = "etl";

    private static final Pattern ADDRESS = Pattern.compile("etl:(?://)?([^:?]*):?([^?]*)\\??(.*)", Pattern.DOTALL);
    private static final Pattern OPTION =
            Pattern.compile("([^=&]+)=(?:RAW\\((.*?)\\)|RAW\\{(.*?)}|([^&]*))(?:&|\\z)", Pattern.DOTALL);

    static boolean matches(String uri) {
        return uri.startsWith(SCHEME + ":");
    }

    static EtlUri parse(String uri) {
        Matcher address = ADDRESS.matcher(uri);
        if (!address.matches()) {
            throw new Mistake("a step is written as etl:STEP?option=value");
        }
        Map<String, String> options = new LinkedHashMap<>();
        Matcher option = OPTION.matcher(address.group(3));
        while (option.regionStart() < option.regionEnd()) {
            if (!option.lookingAt()) {
                throw new Mistake("options are written as name=value and joined by &; write a value that holds &"
                        + " as RAW(value)");
            }
            String name = option.group(1).strip();
            String value = ObjectUtils.firstNonNull(option.group(2), option.group(3), option.group(4));
            if (options.put(name, value) != null) {
                throw new Mistake("the option \"%s\" is given twice".formatted(name));
            }
            option.region(option.end(), option.regionEnd());
        }
        return new EtlUri(address.group(1).strip(), address.group(2).strip(), options);
    }

    @Override
    public String toString() {
        return SCHEME + ":" + kind + (argument.isEmpty() ? "" : ":" + argument);
    }
}
