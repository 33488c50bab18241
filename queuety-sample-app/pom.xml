<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.queuety</groupId>
    <artifactId>queuety-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>queuety-sample-app</artifactId>
  <name>Queuety sample</name>
  <description>A sample application.</description>

  <dependencies>
    <dependency>
      <groupId>io.queuety</groupId>
      <artifactId>queuety-spring-boot-starter</artifactId>
    </dependency>
  </dependencies>
</project>
