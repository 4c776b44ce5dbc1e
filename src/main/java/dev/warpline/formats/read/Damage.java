package dev.warpline.formats.read;

/** The kinds of repair and loss in an import. The name in lower case is the {@code cause} in {@code losses}. */
public enum Damage {
    CUT_SHORT("file was cut short; the unfinished record and all after it are missing"),
    GZIP_CUT("gzip stream ends early; what it held up to there was read"),
    BARE_QUOTE("unescaped quotes in strings were read as text"),
    BARE_BACKSLASH("strings with unescaped backslashes were read as they stand"),
    CONTROL_BYTE("strings hold raw control characters, which were kept"),
    NOT_UTF8("texts are not UTF-8 and were read as Windows-1252"),
    BARE_WORD("values such as inf or nan are not JSON and were left out"),
    NUMBER_COMMA("numbers have a locale's commas in them, which were mended"),
    PUNCTUATION("missing or extra commas were mended"),
    STRAY_TEXT("pieces of text that are no part of the trace were passed over"),
    BAD_RECORD("records could not be read and were left out"),
    ROUNDED("file has timestamps that a spreadsheet cut to 15 digits, so its durations are not exact"),
    NO_NAME("records have no name; they are listed as [unnamed]"),
    NO_TIME("records have no valid start time and were left out"),
    NEGATIVE_DURATION("records end before they start; they count in no total"),
    UNFINISHED("records never ended; they count in no total"),
    UNMATCHED_END("ends of ranges have no start and were left out"),
    NO_LANE("events have a pid that the file never names, so what they are is unknown; they were left out"),
    UNKNOWN_EVENT("events of an unknown type were left out"),
    PRODUCER_DROPPED("messages of the profiler that wrote the file say that it dropped records");

    final String detail;

    Damage(String detail) {
        this.detail = detail;
    }
}
