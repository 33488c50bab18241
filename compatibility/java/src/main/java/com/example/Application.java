package com.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Application {

    public static void main(String[] args) {
        try (var context = SpringApplication.run(Application.class, args)) {
            String threads = context.getBean(Checks.class).run();
            System.out.printf(
                    "Passed: Spring Boot %s, JDK %s, %s%n",
                    SpringBootVersion.getVersion(), Runtime.version().feature(), threads);
        }
    }
}
