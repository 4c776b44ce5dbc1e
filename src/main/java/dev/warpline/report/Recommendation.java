package dev.warpline.report;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Candidate;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Framework;
import dev.warpline.analysis.advice.Leaks;
import dev.warpline.analysis.advice.step.Verdict;
import dev.warpline.analysis.graph.Site;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Sentence;
import dev.warpline.store.Values;
import dev.warpline.system.Resources;
import dev.warpline.system.Words;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A finding in words, which come from {@code advice.properties}. */
public record Recommendation(Finding finding) {
    private static final Properties WORDS = new Properties();

    static {
        try {
            WORDS.load(new StringReader(Resources.text(Recommendation.class, "advice.properties")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String kind() {
        return key(finding.kind());
    }

    public Site site() {
        return finding.place().site();
    }

    public Span example() {
        return finding.place().example();
    }

    public Finding.Saving saving() {
        return finding.saving();
    }

    /** What is wrong, in words that read after the line. */
    public String title() {
        return filled(template("title"));
    }

    /** The title as a sentence, with its line if that is known. */
    public String headline() {
        return Objects.requireNonNullElse(site().label(), "The program") + " " + title() + ".";
    }

    public String evidence() {
        String own = filled(WORDS.getProperty("chunk") + template("evidence") + WORDS.getProperty("other-lines"));
        return (own + " " + whyStepIsLonger()).strip();
    }

    /** Empty where the finding starts from the step that the summary gives. */
    String whyStepIsLonger() {
        return Figures.time(finding.stepNs()).equals(Figures.time(finding.meanStepNs()))
                ? ""
                : filled(template("longer-step"));
    }

    public String fix() {
        return filled(WORDS.getProperty("round-trip") + template("fix") + WORDS.getProperty("switches"));
    }

    /** Whether {@code try-fixes} can make this change from outside. */
    public boolean canBeTried() {
        return !Candidate.lineFor(finding).isEmpty();
    }

    /** The step before and after, or empty for a finding that is not about the steps. */
    public String stepInWords() {
        long before = finding.stepNs();
        return before == 0
                ? ""
                : Figures.time(before) + " → about " + Figures.time(before - finding.stepSavingNs()) + " a step";
    }

    public String savingInWords() {
        if (finding.evidence().get(Leaks.STEP_BYTES) instanceof Number bytes) {
            return Figures.bytes(bytes.longValue()) + " a step";
        }
        if (finding.stepNs() > 0) {
            return "about " + Figures.time(finding.stepSavingNs()) + " a step";
        }
        Finding.Saving saving = saving();
        return saving.mostNs() - saving.leastNs() <= saving.likelyNs() / 4
                ? "about " + Figures.time(saving.likelyNs())
                : Figures.time(Math.max(0, saving.leastNs())) + " to " + Figures.time(saving.mostNs());
    }

    /** What bounds the step or the run, and the largest part of that. */
    public static String of(Verdict verdict) {
        Map<String, @Nullable Object> facts = new HashMap<>();
        Values row = Values.of(verdict);
        row.names().forEach(name -> facts.put(name, row.value(name)));
        facts.put("words", verdict.bottleneck().words);
        facts.put("percent", Column.percent(verdict.boundNs(), verdict.stepNs()));
        facts.put("has_one_cause", verdict.bottleneck().hasOneCause());
        facts.put("has_parts", verdict.partNs() < 0.95 * verdict.boundNs());
        String key = verdict.hasGpuWork() ? "verdict" : verdict.isTraced() ? "verdict.no-gpu" : "verdict.untraced";
        return Sentence.of(WORDS.getProperty(key), facts::get);
    }

    private String template(String part) {
        Framework framework = finding.place().framework();
        List<String> endings = List.of("." + key(framework), "." + key(framework.base()), "");
        return Stream.of(key(finding.change()), kind(), finding.kind().isInKernel ? "in-kernel" : "", "any")
                .flatMap(subject -> endings.stream().map(ending -> WORDS.getProperty(subject + "." + part + ending)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(finding.change() + " has no " + part));
    }

    private String filled(String template) {
        return Sentence.of(
                template,
                name -> name.equals("paste")
                        ? Candidate.lineFor(finding)
                        : finding.evidence().get(name));
    }

    static String key(Enum<?> constant) {
        return Words.of(constant).replace('_', '-');
    }
}
