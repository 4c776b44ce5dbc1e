/** The public API: {@code Trace} reads traces, and {@code Warpline} marks ranges. Other packages may change. */
package dev.warpline.api;
