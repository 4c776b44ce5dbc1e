package dev.warpline;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.warpline.cli.Main;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** A package may use those of earlier layers only. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("system"),
            List.of("trace"),
            List.of("store", "symbols"),
            List.of("capture", "importers"),
            List.of("analysis"),
            List.of("session"),
            List.of("report", "export"),
            List.of("live"),
            List.of("record", "doctor", "view"),
            List.of("counters"),
            List.of("model", "nvprof", "fixes"),
            List.of("cli"),
            List.of("api"));

    @Test
    void dataFlowsOneWay() {
        JavaClasses classes = new ClassFileImporter()
                .importUrl(Main.class.getProtectionDomain().getCodeSource().getLocation());
        noClasses().should().resideOutsideOfPackages(from(0, "")).check(classes);
        for (int layer = 0; layer < LAYERS.size(); layer++) {
            for (String name : LAYERS.get(layer)) {
                noClasses()
                        .that()
                        .resideInAPackage(pattern(name))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(from(layer, name))
                        .allowEmptyShould(true)
                        .check(classes);
            }
        }
    }

    private static String[] from(int layer, String except) {
        return LAYERS.stream()
                .skip(layer)
                .flatMap(List::stream)
                .filter(name -> !name.equals(except))
                .map(ArchitectureTest::pattern)
                .toArray(String[]::new);
    }

    private static String pattern(String name) {
        return "dev.warpline." + name + "..";
    }
}
