package dev.warpline.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlatformTest {
    @Test
    void temporaryFilesGoToTmpdirIfThatIsAFolder(@TempDir Path folder) {
        assertThat(Platform.temporaryFolder(Map.of("TMPDIR", folder.toString())))
                .isEqualTo(folder);
        for (String unusable : List.of("", folder + "/absent")) {
            assertThat(Platform.temporaryFolder(Map.of("TMPDIR", unusable))).isEqualTo(Platform.temporaryFolder());
        }
    }
}
