package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/superset-loupe/loupe/local/eval"
	"github.com/superset-loupe/loupe/local/server"
	"github.com/superset-loupe/loupe/shared/assemble"
	"github.com/superset-loupe/loupe/shared/config"
)

// evaluation is the flags of loupe eval.
type evaluation struct {
	*setup
	against, profile string
	only             []string
	every, parallel  int
	minAccuracy      float64
	asJSON           bool
}

func evalCommand(registry *assemble.Registry) *cobra.Command {
	command := &cobra.Command{
		Use:   "eval CASES",
		Short: "Ask questions with known answers, and score the results",
		Long: `Ask each case through the whole loop, and compare the rows with the reference's. CASES is a file in YAML or
JSON Lines, the output of loupe feedback, a Spider or BIRD file such as dev.json, or "demo" for the built-in cases
on the demo shop. Against Superset, it acts as the user whose token is in LOUPE_TOKEN.

It exits 1 when accuracy is below --min-accuracy, or a reference does not run.`,
		Example: `  loupe eval demo --model MODEL
  loupe eval cases.yaml --config loupe.yaml --min-accuracy 90
  loupe eval cases.yaml --config new.yaml --against old.yaml`,
	}
	e, flags := evaluation{setup: newSetup(command, registry)}, command.Flags()
	flags.StringVar(&e.against, "against", "", "a second configuration `FILE`, to compare with")
	flags.StringVar(&e.profile, "profile", config.DefaultProfile, "the `KEY` of the profile that answers")
	flags.StringSliceVar(&e.only, "only", nil, "ask only the cases with these ids or tags, as `A,B`")
	flags.IntVar(&e.every, "every", 1, "ask a sample: the first case, and every `N`th after it")
	flags.IntVar(&e.parallel, "parallel", 4, "ask `N` questions at once")
	flags.Float64Var(&e.minAccuracy, "min-accuracy", 100, "the `PERCENT` of cases that must pass")
	flags.BoolVar(&e.asJSON, "json", false, "print the report as JSON")
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) != 1:
			return errors.New("name one file of cases, or try the built-in ones: loupe eval demo")
		case e.every < 1 || e.parallel < 1:
			return errors.New("--every and --parallel take 1 or more")
		case e.minAccuracy != 0 && e.minAccuracy < 1 || e.minAccuracy > 100:
			return errors.New("--min-accuracy takes a percentage: 0, or 1 to 100")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		return e.run(command.Context(), args[0], newScreen(command.OutOrStdout()), newScreen(command.ErrOrStderr()))
	}
	return command
}

func (e *evaluation) run(ctx context.Context, path string, out, progress screen) error {
	cases, err := eval.Load(path)
	if err != nil {
		return err
	}
	if cases, err = eval.Select(cases, e.only, e.every); err != nil {
		return err
	}
	setups := []*setup{e.setup}
	if e.against != "" {
		setups = append(setups, &setup{registry: e.registry, file: e.against, database: e.database})
	}
	configs := make([]*config.Config, len(setups))
	for i, s := range setups { // a fault in the second shows before the first is paid for
		if configs[i], err = s.load(ctx, resolveSecrets); err != nil {
			return err
		}
		if path == eval.Demo && e.database == "" { // so a deployment's own configuration can be scored
			configs[i].Host = config.Host{Kind: config.Embedded}
		}
		if _, known := configs[i].Profile(e.profile); !known {
			return errors.New("--profile: " + config.Unknown("profile", e.profile, configs[i].ProfileKeys()))
		}
	}
	var reports []eval.Report
	for i := 0; i < len(configs) && err == nil; i++ {
		var report eval.Report
		if report, err = e.report(ctx, configs[i], cases, progress); len(report.Results) > 0 {
			report.Config = setups[i].file
			reports = append(reports, report)
		}
	}
	if len(reports) == 0 {
		return err
	}
	if e.asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = cmp.Or(err, encoder.Encode(map[string]any{"cases": path, "reports": reports}))
	} else {
		printReports(out, reports)
	}
	return cmp.Or(err, e.verdict(reports[0].Summary))
}

func (e *evaluation) report(ctx context.Context, cfg *config.Config, cases []eval.Case, progress screen) (eval.Report, error) {
	cfg.Limits.RunsPerMinute, cfg.Limits.TokensPerDay = 0, 0 // they are for people, and this store is thrown away
	profile, _ := cfg.Profile(e.profile)
	report := eval.Report{Model: cmp.Or(cfg.Tier(profile.Tier).First.Model, server.Planner)}
	report.Planner = report.Model == server.Planner
	bar := progressBar{screen: progress, total: len(cases)}
	defer bar.clear()
	runner := eval.Runner{Parallel: e.parallel, Progress: bar.add, Open: func(ctx context.Context, database string) (eval.Loupe, func(), error) {
		loupe, stop, err := e.open(ctx, *cfg, database)
		loupe.Profile, loupe.Limits = e.profile, profile.Limits
		bar.draw()
		return loupe, stop, err
	}}
	results, err := runner.Run(ctx, cases)
	report.Results, report.Summary, report.Complete = results, eval.Summarise(results), len(results) == len(cases)
	return report, err
}

// open starts a private Loupe, and opens its host once more for the references.
func (e *evaluation) open(ctx context.Context, cfg config.Config, database string) (eval.Loupe, func(), error) {
	if database != "" {
		cfg.Host = config.Host{Kind: config.Embedded, Database: config.Literal(database)}
	}
	loupe, stop, err := connect(ctx, e.registry, &cfg)
	if err != nil {
		return eval.Loupe{}, nil, err
	}
	opened, err := server.OpenHost(ctx, &cfg, loupe.Token)
	if err != nil {
		stop()
		return eval.Loupe{}, nil, err
	}
	return eval.Loupe{Client: loupe, Host: opened.As(loupe.Token)}, func() { stop(); _ = opened.Close() }, nil
}

func (e *evaluation) verdict(summary eval.Summary) error {
	switch accuracy := summary.Accuracy; {
	case summary.Broken > 0:
		return fmt.Errorf("%d of the references did not run", summary.Broken)
	case accuracy.Of == 0 && e.minAccuracy > 0:
		return errors.New("no case says what is right, so nothing was scored; add sql or rows, or pass --min-accuracy 0")
	case accuracy.Percent() < e.minAccuracy:
		return fmt.Errorf("%d of %d cases passed, which is below --min-accuracy %g", accuracy.Count, accuracy.Of, e.minAccuracy)
	}
	return nil
}
