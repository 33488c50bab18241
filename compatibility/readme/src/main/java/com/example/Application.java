package com.example;

import io.queuety.*;
import java.time.Instant;
import org.springframework.boot.*;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;

@SpringBootApplication
public class Application {

    public static void main(String[] args) {
        SpringApplication.run(Application.class, args);
    }

    @Bean
    ApplicationRunner twelveUsers(SignUps signUps) {
        return arguments -> {
            for (int n = 1; n <= 12; n++) {
                signUps.signUp(new User("user " + n));
            }
        };
    }
}

// The README's example
