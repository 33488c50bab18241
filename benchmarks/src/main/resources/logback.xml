<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>    %level %logger{0}: %message%n%exception{8}</pattern>
    </encoder>
  </appender>
  <!-- It warns of jobs for handlers that no worker has declared, as every backlog here is at first. -->
  <logger name="io.queuety.internal.jobs.DefaultTemplate" level="ERROR"/>
  <!-- It warns whenever its own filter meets a cold JVM or a busy core. -->
  <logger name="org.jobrunr.jobs.filters" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
