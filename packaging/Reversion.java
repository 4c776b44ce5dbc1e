import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Copies a jar built for Java 5 as one for Java 8: Reversion FROM TO. The JVM keeps no older class in its ahead-of-time
 * cache, and verifies each the slow way at every start.
 */
public final class Reversion {
    private Reversion() {}

    public static void main(String[] arguments) throws IOException {
        Path from = Path.of(arguments[0]);
        try (URLClassLoader classes = new URLClassLoader(new URL[] {from.toUri().toURL()});
                FileSystem jar = FileSystems.newFileSystem(Files.copy(from, Path.of(arguments[1])));
                Stream<Path> entries = Files.walk(jar.getPath("/"))) {
            ClassFile format = ClassFile.of(
                    ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
                    ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofClassLoading(classes)));
            // Passing the code through adds the stack maps that the newer format requires.
            ClassTransform newer = ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)
                    .andThen(ClassTransform.endHandler(type -> type.withVersion(ClassFile.JAVA_8_VERSION, 0)));
            for (Path entry : entries.filter(path -> path.toString().endsWith(".class")).toList()) {
                ClassModel type = format.parse(entry);
                if (type.majorVersion() < ClassFile.JAVA_6_VERSION) {
                    Files.write(entry, format.transformClass(type, newer));
                }
            }
        }
    }
}
