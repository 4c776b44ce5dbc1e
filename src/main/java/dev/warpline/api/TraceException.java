package dev.warpline.api;

/** A trace can't be read, or a query or a report is wrong. The message says what happened and what to do. */
public final class TraceException extends RuntimeException {
    TraceException(String message, Throwable cause) {
        super(message, cause);
    }
}
