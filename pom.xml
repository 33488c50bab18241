<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>io.queuety</groupId>
  <artifactId>queuety-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Queuety</name>
  <description>Background jobs for Spring Boot, with rate limits that hold exactly across processes.</description>

  <!-- Empty, or Spring's own would be inherited. -->
  <url/>
  <licenses>
    <license/>
  </licenses>
  <developers>
    <developer/>
  </developers>
  <scm>
    <url/>
  </scm>

  <modules>
    <module>queuety-spring-boot-autoconfigure</module>
    <module>queuety-spring-boot-starter</module>
    <module>queuety-sample-app</module>
    <module>queuety-host-tests</module>
    <module>queuety-web-tests</module>
    <module>queuety-client-tests</module>
  </modules>

  <properties>
    <java.version>17</java.version>
    <!-- The one that the providers' clients use. The interceptor also works with OkHttp 5. -->
    <okhttp.version>4.12.0</okhttp.version>
    <anthropic-java.version>3.19.0</anthropic-java.version>
    <!-- Only the sample turns this off, so that spring-boot:run works at the root. -->
    <spring-boot.run.skip>true</spring-boot.run.skip>
    <!-- Only the two published modules turn these off. Their POMs are flattened, and need no parent. -->
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- A fixed time in the jars makes the build reproducible. -->
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- Tests mostly start applications, which the optimizing compiler only slows. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms256m</argLine>
    <!-- The same on every machine. It starts the longest classes early, so that the forks end together. -->
    <surefire.runOrder>alphabetical</surefire.runOrder>

    <archunit.version>1.5.1</archunit.version>
    <error-prone.version>2.42.0</error-prone.version>
    <flatten.version>1.8.0</flatten.version>
    <japicmp.version>0.27.0</japicmp.version>
    <jqwik.version>1.9.3</jqwik.version>
    <nullaway.version>0.14.4</nullaway.version>
    <palantir-java-format.version>2.103.0</palantir-java-format.version>
    <spotless.version>3.11.0</spotless.version>
    <uplot.version>1.6.30</uplot.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.queuety</groupId>
        <artifactId>queuety-spring-boot-autoconfigure</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.queuety</groupId>
        <artifactId>queuety-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>flatten-maven-plugin</artifactId>
          <version>${flatten.version}</version>
          <configuration>
            <pomElements>
              <name>resolve</name>
              <description>resolve</description>
            </pomElements>
          </configuration>
          <executions>
            <execution>
              <phase>prepare-package</phase>
              <goals>
                <goal>flatten</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths>
            <path>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-configuration-processor</artifactId>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Outside the default build, so that other queues never enter it. benchmarks/run turns it on. -->
    <profile>
      <id>benchmarks</id>
      <modules>
        <module>benchmarks</module>
      </modules>
    </profile>
    <!-- The formatter, the linter and the null checker. -Dquick leaves them out, and so does the short build. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-Xlint:rawtypes,unchecked,deprecation</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${error-prone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>${nullaway.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.queuety -XepOpt:NullAway:CustomContractAnnotations=org.springframework.lang.Contract -XepExcludedPaths:.*/target/.*</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=io.queuety</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>${spotless.version}</version>
            <configuration>
              <java>
                <palantirJavaFormat>
                  <version>${palantir-java-format.version}</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Without a database server, the build takes about four minutes, and its last module says what it has left out.
         It turns the checks off, and so must come after them. -->
    <profile>
      <id>short</id>
      <activation>
        <property>
          <name>!env.TEST_POSTGRESQL_URL</name>
        </property>
      </activation>
      <properties>
        <excludedGroups>slow</excludedGroups>
        <surefire.excludesFile>${maven.multiModuleProjectDirectory}/.ci/not-in-short-build</surefire.excludesFile>
        <forkCount>2</forkCount>
        <spotless.check.skip>true</spotless.check.skip>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.self="override"/>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.self="override"/>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <test.containers>false</test.containers>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
