package dev.warpline.live;

import dev.warpline.report.output.Text;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gauges in Prometheus's text format. */
final class Exposition {
    private static final int MAX_LABEL = 160;
    private static final int DECIMALS = 9;

    private final String common;
    private final Map<String, Gauge> gauges = new LinkedHashMap<>();

    /** A metric, and its series by their labels. */
    final class Gauge {
        private final String help;
        private final Map<String, Double> series = new LinkedHashMap<>();

        private Gauge(String help) {
            this.help = help;
        }

        /**
         * A series may be written once, so values whose labels read alike are summed. What is not a number is left out.
         *
         * @param labels each one's name, then its value
         */
        void add(double value, String... labels) {
            StringBuilder key = new StringBuilder(common);
            for (int i = 0; i < labels.length; i += 2) {
                key.append(',').append(label(labels[i], labels[i + 1]));
            }
            if (Double.isFinite(value)) {
                series.merge(key.toString(), value, Double::sum);
            }
        }
    }

    /** Every series has this label, so that several files can be served together. */
    Exposition(String name, String value) {
        common = label(name, value);
    }

    Gauge gauge(String name, String help) {
        return gauges.computeIfAbsent("warpline_" + name, _ -> new Gauge(help));
    }

    private static String label(String name, String value) {
        String shown = Text.fit(Text.safe(value), MAX_LABEL, false);
        return name + "=\"" + shown.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    private static String number(double value) {
        return BigDecimal.valueOf(value)
                .setScale(DECIMALS, RoundingMode.HALF_EVEN)
                .stripTrailingZeros()
                .toPlainString();
    }

    String text() {
        StringBuilder text = new StringBuilder();
        gauges.forEach((name, gauge) -> {
            if (!gauge.series.isEmpty()) {
                text.append("# HELP " + name + " " + gauge.help + "\n# TYPE " + name + " gauge\n");
                gauge.series.forEach((labels, value) -> text.append(name + "{" + labels + "} " + number(value) + "\n"));
            }
        });
        return text.toString();
    }
}
