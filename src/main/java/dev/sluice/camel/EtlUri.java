package dev.sluice.camel;

import dev.sluice.fault.Mistake;
import dev.sluice.option.Suggestion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.Strings;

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

    /** Says what went wrong where the query of an address has been taken for options of the step. */
    void refuseSplitAddress(List<String> known) {
        String address = null;
        for (Map.Entry<String, String> option : options.entrySet()) {
            if (address != null && !known.contains(option.getKey())) {
                throw new Mistake("%s If it is a part of %2$s, write %2$s=RAW(...), or put %2$s under \"parameters\""
                        .formatted(
                                Strings.CS.appendIfMissing(
                                        Suggestion.unknown("option", option.getKey(), known)
                                                .getMessage(),
                                        ".",
                                        "?"),
                                address));
            }
            address = option.getValue().matches("\\w+:.*\\?.*") ? option.getKey() : address;
        }
    }

    @Override
    public String toString() {
        return SCHEME + ":" + kind + (argument.isEmpty() ? "" : ":" + argument);
    }
}
