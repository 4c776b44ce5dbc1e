package dev.warpline.importers;

import dev.warpline.system.Words;

/** The kinds of repair and loss in an import. The name in lower case is the {@code cause} in {@code losses}. */
public enum Damage {
    CUT_SHORT("[file was|files were] cut short; the unfinished record and all after it are missing"),
    BROKEN_OFF("[file has|files have] a damaged record that hides where the next begins; all after it is missing"),
    GZIP_CUT("gzip [stream ends|streams end] early; what came before was read"),
    BARE_QUOTE("unescaped [quote in a string was|quotes in strings were] read as text"),
    BARE_BACKSLASH("[string|strings] with unescaped backslashes [was|were] kept as written"),
    CONTROL_BYTE("[string holds|strings hold] raw control characters, which were kept"),
    NOT_UTF8("[text is|texts are] not valid UTF-8, so letters outside ASCII may be wrong"),
    BARE_WORD("[value|values] such as inf or nan [is|are] not JSON and [was|were] left out"),
    BAD_SIZE("[size is not a number|sizes are not numbers] and [counts|count] in no total"),
    NUMBER_COMMA("[number|numbers] with a locale's commas [was|were] repaired"),
    PUNCTUATION("missing or extra [comma was|commas were] repaired"),
    STRAY_TEXT("[piece|pieces] of text outside the trace [was|were] passed over"),
    BAD_RECORD("[record|records] could not be read and [was|were] left out"),
    ROUNDED("[file has|files have] timestamps that a spreadsheet cut to 15 digits, so durations are not exact"),
    NO_NAME("[record has no name and is|records have no name and are] listed as [unnamed]"),
    NO_TIME("[record has|records have] no valid start time and [was|were] left out"),
    NEGATIVE_DURATION("[record ends before it starts and counts|records end before they start and count] in no total"),
    ENDLESS("[record lasts|records last] over ten years, which no clock gave, and [counts|count] in no total"),
    FALSE_START(
            "GPU [operation starts|operations start] at a time that can't be right, and [counts|count] in no total"),
    FALSE_END("[record ends|records end] at a time that can't be right, and [counts|count] in no total"),
    STRAY_TIME("[record lies|records lie] far outside the rest of the trace and [was|were] left out"),
    CLOCK_SHIFT("GPU [operation was|operations were] timed by a clock that is off the host's, and moved to fit it."
            + " Durations hold, but launch latency and the causes of idle time are estimates"),
    BEFORE_LAUNCH("GPU [operation starts before its launch|operations start before their launches], so launch latency"
            + " and the causes of idle time may be wrong"),
    OUT_OF_ORDER("[kernel breaks the order of its stream, so its|kernels break the order of their streams, so their]"
            + " times may be wrong"),
    NO_KERNEL("[launch has|launches have] no kernel in the file, so GPU time is too low and idle time too high"),
    NO_LAUNCH("[kernel has|kernels have] no launch in the file, and so no line or operator"),
    MERGED_RANKS("[rank was|ranks were] merged into one file with the same correlation ids, and told apart again"),
    SHARED_CORRELATION(
            "GPU [operation has|operations have] the correlation id of calls in several processes, and may be"
                    + " given to the wrong one. Name a folder that holds one file for each process instead"),
    SHIFTED_BACKTRACE(
            "[call was|calls were] listed with the backtrace of the call before, and got [its|their] own back"),
    FALSE_BACKTRACE("[call was|calls were] listed with another's backtrace, and [has|have] no stack"),
    REPEATED_PROCESS(
            "[process has|processes have] the host, pid and times of another, so a file is probably there twice"
                    + " and its work counts double"),
    UNREAD_FILE("[file in the folder may be a trace, but was|files in the folder may be traces, but were] passed over."
            + " Name one alone to see why"),
    UNFINISHED("[record|records] never ended and [counts|count] in no total"),
    UNMATCHED_END("[end of a range has|ends of ranges have] no start and [was|were] left out"),
    NO_LANE("[event was|events were] left out, being on a lane whose meaning the file does not tell"),
    UNKNOWN_EVENT("[event|events] of an unknown type [was|were] left out"),
    BAD_METRIC("[value of a metric is|values of metrics are] unknown or marked invalid, and [was|were] left out"),
    PRODUCER_DROPPED("[message|messages] in the file [says|say] that its profiler dropped records");

    private final String wording;

    /** @param wording with {@code [for one|for several]} */
    Damage(String wording) {
        this.wording = wording;
    }

    /** The words that follow the count. */
    String detail(long count) {
        return Words.forCount(wording, count);
    }
}
