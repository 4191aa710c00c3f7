//go:build cloud

package cloud_test

import (
	"debug/buildinfo"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

func TestFunctionsLinkOnlyWhatTheyUse(t *testing.T) {
	callsModel := map[string]bool{"step": true}
	for _, route := range api.Routes {
		callsModel[route.Name], callsModel[route.Name+"-inline"] = route.CallsModel, true
	}
	for _, name := range namesOf(t, "../../functions/*") {
		path := installed(t, "functions/native/"+name)
		build, err := buildinfo.ReadFile(path)
		must(t, err)
		linked := build.String()
		if models := regexp.MustCompile(`anthropic-sdk|openai-go|bedrockruntime`).MatchString(linked); models != callsModel[name] {
			t.Errorf("whether %s links a model's SDK is %t", name, models)
		}
		if local := regexp.MustCompile(`sqlite|pgx|bbolt`).FindString(linked); local != "" {
			t.Errorf("%s links %s, which belongs to the embedded host or table", name, local)
		}
		if size := megabytes(t, path); size >= 15 && !callsModel[name] {
			t.Errorf("%s is %.1f MB; a plain function must be under 15", name, size)
		}
	}
}

func megabytes(t testing.TB, path string) float64 {
	file, err := os.Stat(path)
	must(t, err)
	return float64(file.Size()) / 1e6
}

// BenchmarkStack prints its own tables, once: run it with -benchtime 1x.
func BenchmarkStack(b *testing.B) {
	s := deploy(b, config.Worker)
	s.printBill(b)
	s.printFunctions(b)
}

func (s *stack) printFunctions(b *testing.B) {
	const starts = 21
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nFunction\tarm64 MB\tstart-up ms (least, median, most)\tpeak MB after its sample event")
	s.Model.Script("How many orders are there?", llmtest.Say("Many."))
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		f := s.functions[name]
		environment, bare := s.environment(b, f), *f
		bare.code = withoutSecrets(b, f.code)
		var times []time.Duration
		for range starts {
			box, err := bare.start(environment)
			must(b, err)
			times = append(times, (<-box.startUp).Round(100*time.Microsecond))
			box.stop()
		}
		slices.Sort(times)

		run := s.answeredRun(b)
		if name == "step" {
			mend := s.tap.breakCalls(b, "StartExecution", "")
			run = s.Ask(b, "", s.Query())
			mend()
		}
		box, err := f.start(environment)
		must(b, err)
		resultOf(b, box, sampleEvent(b, name, s.valuesOf(run)))
		fmt.Fprintf(table, "%s\t%.1f\t%.1f, %.1f, %.1f\t%s\n", name, megabytes(b, installed(b, "functions/arm64/"+name)),
			times[0].Seconds()*1000, times[starts/2].Seconds()*1000, times[starts-1].Seconds()*1000, peakMemory(box))
		box.stop()
		if name == "step" { // or the sweep would start its second step
			must(b, run.Cancel(b.Context()))
		}
	}
	must(b, table.Flush())
}

// withoutSecrets returns a function's code with the example configuration, so that start-up makes no call.
func withoutSecrets(b *testing.B, code string) string {
	dir := b.TempDir()
	example, err := filepath.Abs("../../infra/example.yaml")
	must(b, err)
	must(b, os.Symlink(example, filepath.Join(dir, cloud.ConfigFile)))
	must(b, os.Symlink(filepath.Join(code, "bootstrap"), filepath.Join(dir, "bootstrap")))
	return dir
}

func peakMemory(box *sandbox) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", box.process.Process.Pid))
	_, rest, found := strings.Cut(string(status), "VmHWM:")
	if !found {
		return "(Linux only)"
	}
	kilobytes, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	return fmt.Sprintf("%.1f", kilobytes*1024/1e6)
}
