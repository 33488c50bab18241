package io.queuety.benchmark;

import static java.util.Objects.requireNonNull;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.report.Report;
import io.queuety.benchmark.report.Row;
import io.queuety.benchmark.trial.Lab;
import io.queuety.benchmark.trial.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command behind benchmarks/run. It runs at the root of the repository. */
@Command(
        name = "benchmarks/run",
        sortOptions = false,
        description = "Measures Queuety beside other job queues on scratch servers, and updates docs/performance.md."
                + " Exits with 1 if a trial fails; a missed target is only reported.")
public final class Benchmark implements Callable<Integer> {

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "CASE",
            completionCandidates = CaseNames.class,
            description = "Only these: ${COMPLETION-CANDIDATES}.")
    private List<String> cases = new ArrayList<>();

    @Option(
            names = "--contenders",
            split = ",",
            paramLabel = "NAME",
            description = "Only these: ${COMPLETION-CANDIDATES}. Saves nothing.")
    private List<Contender> contenders = new ArrayList<>();

    @Option(
            names = "--ratios",
            description = "Only what Queuety's ratios need, without the peers that are far behind the best.")
    private boolean ratios;

    @Option(names = "--rounds", description = "Measured rounds (${DEFAULT-VALUE}).")
    private int rounds = 3;

    @Option(names = "--scale", description = "Multiplies the numbers of jobs and rows, by 0.01 to 1. Saves nothing.")
    private double scale = 1;

    @Option(names = "--tiny", description = "Only shows that the cases work: one small, cold round. Saves nothing.")
    private boolean tiny;

    @Option(
            names = "--profile",
            description =
                    "Records Queuety's last round with JFR in benchmarks/target/profiles, and prints its slowest statements. Saves nothing.")
    private boolean profile;

    @Option(names = "--no-save", description = "Only prints the table.")
    private boolean noSave;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where the servers keep their files: a disk, not memory (${DEFAULT-VALUE}).")
    private Path data = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--help", usageHelp = true, description = "Shows this.")
    @SuppressWarnings("unused") // Picocli acts on it.
    private boolean help;

    @Spec
    private @Nullable CommandSpec command;

    static final class CaseNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Cases.ALL.stream().map(Case::name).iterator();
        }
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        List<Case> named = Cases.ALL.stream()
                .filter(each -> cases.isEmpty() || cases.contains(each.name()))
                .toList();
        List<Case> chosen = ratios ? Ratios.only(named) : named;
        List<Trial> trials = chosen.stream()
                .flatMap(Case::trials)
                .filter(trial -> contenders.isEmpty() || contenders.contains(trial.contender()))
                .distinct()
                .toList();
        check(trials);

        Path profiles = profile ? Files.createDirectories(Path.of("benchmarks/target/profiles")) : null;
        Samples samples;
        String run;
        try (Lab lab = tiny
                ? new Lab(0.01, List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"))
                : new Lab(scale, List.of())) {
            Rounds runner = new Rounds(lab, tiny ? 1 : rounds, !tiny, profiles);
            samples = runner.run(trials, data);
            run = describe(runner.serverVersions());
        }

        List<Row> rows =
                chosen.stream().flatMap(each -> each.rows(samples, run)).toList();
        Report report = Cases.report(Path.of(""));
        System.out.println("\n" + report.table(rows));
        if (!(noSave || tiny || profile || scale != 1 || !contenders.isEmpty())) {
            report.save(rows);
        }
        return samples.anyFailed() ? 1 : 0;
    }

    private void check(List<Trial> trials) {
        List<String> known = Cases.ALL.stream().map(Case::name).toList();
        for (String name : cases) {
            require(
                    known.contains(name),
                    "There is no case '" + name + "'. Choose from " + String.join(", ", known) + ".");
        }
        require(
                !trials.isEmpty() || !ratios || !contenders.isEmpty(),
                "None of " + cases + " has a ratio. Choose other cases, or leave out --ratios.");
        require(
                !trials.isEmpty(),
                "None of " + contenders + " takes part in " + cases + ". Choose other cases or contenders.");
        require(rounds >= 1, "--rounds is " + rounds + ". Give at least 1.");
        require(scale >= 0.01 && scale <= 1, "--scale is " + scale + ". Give a number from 0.01 to 1.");
        require(Files.isDirectory(data), "--data is " + data + ", which is no directory. Create it, or give another.");
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(requireNonNull(command).commandLine(), message);
        }
    }

    private String describe(List<String> servers) {
        return String.format(
                Locale.ROOT,
                "%s, %d %s, %d cores for servers and workers together, %s %s, Java %s, %s",
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                tiny ? 1 : rounds,
                tiny || rounds == 1 ? "round" : "rounds",
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                System.getProperty("java.version"),
                String.join(", ", servers));
    }
}
