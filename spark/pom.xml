<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.warpline</groupId>
  <artifactId>warpline-spark</artifactId>
  <version>0.2.0</version>
  <description>Runs Warpline's import, SQL and reports on Apache Spark. Built by spark/build.</description>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <warpline.home>${project.basedir}/../target/warpline</warpline.home>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.3.0</version>
      <exclusions>
        <!-- A quarter of the download, and only for streaming. -->
        <exclusion>
          <groupId>org.rocksdb</groupId>
          <artifactId>rocksdbjni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Its manifest brings Warpline's own libraries. -->
    <dependency>
      <groupId>dev.warpline</groupId>
      <artifactId>warpline</artifactId>
      <version>0.2.0</version>
      <scope>system</scope>
      <systemPath>${warpline.home}/lib/warpline.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${project.basedir}/../target/spark</directory>
    <finalName>warpline-spark</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../src/test/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>dev/warpline/spark/*.java</include>
              </testIncludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <workingDirectory>${project.basedir}/..</workingDirectory>
          <argLine>@spark/java-options -XX:TieredStopAtLevel=1 "-Djava.library.path=${warpline.home}/lib"</argLine>
          <systemPropertyVariables>
            <!-- On a small trace, these cost more to set up than they save. -->
            <spark.sql.shuffle.partitions>2</spark.sql.shuffle.partitions>
            <spark.sql.adaptive.enabled>false</spark.sql.adaptive.enabled>
            <spark.sql.codegen.wholeStage>false</spark.sql.codegen.wholeStage>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <outputDirectory>${warpline.home}/spark/jars</outputDirectory>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${warpline.home}/spark/jars</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
