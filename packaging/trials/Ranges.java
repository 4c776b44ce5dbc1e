import dev.warpline.api.Warpline;

/** Marks a range, and asks for a setting that is right and one that is not. */
public final class Ranges {
    public static void main(String[] arguments) {
        Warpline.configure("launch-blocking=true");
        try (Warpline.Range step = Warpline.range("step")) {
            Warpline.configure("stcks=true");
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }
}
