package io.queuety.sample;

import io.queuety.HandlerConfig;
import io.queuety.JobContext;
import io.queuety.JobHandler;
import io.queuety.NonRetryableException;
import io.queuety.QueuetyHandler;
import java.time.Duration;
import org.springframework.mail.MailParseException;
import org.springframework.mail.MailSender;
import org.springframework.mail.SimpleMailMessage;

/** Limited by its {@link #config()}. */
@QueuetyHandler("send_email")
class SendEmail implements JobHandler<SendEmail.Email> {

    record Email(String to, String subject, String text) {}

    private final MailSender mail;

    SendEmail(MailSender mail) {
        this.mail = mail;
    }

    @Override
    public HandlerConfig config() {
        return HandlerConfig.defaults().rateLimit(5, Duration.ofSeconds(2)).maxAttempts(5);
    }

    @Override
    public void handle(Email email, JobContext job) {
        SimpleMailMessage message = new SimpleMailMessage();
        message.setFrom("sample@example.com");
        message.setTo(email.to());
        message.setSubject(email.subject());
        message.setText(email.text());
        try {
            mail.send(message);
        } catch (MailParseException e) {
            throw new NonRetryableException("The address is malformed, and no retry will mend it.", e);
        }
    }
}
