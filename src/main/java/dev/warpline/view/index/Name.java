package dev.warpline.view.index;

import com.google.protobuf.CodedInputStream;
import dev.warpline.system.Protobuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What events are called, with their totals.
 *
 * @param label the short form that is drawn
 * @param style the family of colours, such as {@code kernel}, {@code wait} or {@code state:io}
 * @param first when the first of them starts
 * @param last when the last of them starts
 */
public record Name(
        String text, String label, String style, Track.Kind kind, long count, long totalNs, long first, long last) {

    /** Not as JSON: there may be hundreds of thousands, which each start of the viewer reads. */
    static byte[] write(List<Name> names) {
        Protobuf out = new Protobuf().put(names.size());
        for (Name name : names) {
            out.putText(name.text).putText(name.label).putText(name.style).put(name.kind.ordinal());
            out.put(name.count).put(name.totalNs).putSigned(name.first).putSigned(name.last);
        }
        return out.toArray();
    }

    /** @throws IOException if they are cut short or damaged */
    static List<Name> read(byte[] bytes) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        Track.Kind[] kinds = Track.Kind.values();
        List<Name> names = new ArrayList<>();
        for (long left = in.readUInt64(); left > 0; left--) {
            names.add(new Name(
                    in.readString(),
                    in.readString(),
                    in.readString(),
                    kinds[Math.clamp(in.readUInt64(), 0, kinds.length - 1)],
                    in.readUInt64(),
                    in.readUInt64(),
                    in.readSInt64(),
                    in.readSInt64()));
        }
        return names;
    }
}
