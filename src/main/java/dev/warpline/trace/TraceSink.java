package dev.warpline.trace;

/** Where decoders and importers put what they read. */
public interface TraceSink {
    /** Takes the row's values as they are now; the caller may change or reuse the row afterwards. */
    void add(Row row);

    default void notice(long process, String code, String message) {
        Notice notice = new Notice();
        notice.process = process;
        notice.code = code;
        notice.message = message;
        add(notice);
    }

    /** A loss that has no place in time. */
    default void loss(long process, String cause, long count, String detail) {
        loss(process, cause, count, Row.NULL, Row.NULL, detail);
    }

    default void loss(long process, String cause, long count, long startNs, long endNs, String detail) {
        Loss loss = new Loss();
        loss.process = process;
        loss.cause = cause;
        loss.count = count;
        loss.startNs = startNs;
        loss.endNs = endNs;
        loss.detail = detail;
        add(loss);
    }

    default void setting(long process, String name, String value) {
        Setting setting = new Setting();
        setting.process = process;
        setting.name = name;
        setting.value = value;
        add(setting);
    }
}
