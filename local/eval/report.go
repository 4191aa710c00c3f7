package eval

import (
	"slices"

	"github.com/superset-loupe/loupe/shared/chat"
)

// Report is the results of one configuration.
type Report struct {
	Config   string   `json:"config,omitempty"`
	Model    string   `json:"model"`
	Planner  bool     `json:"rule_based_planner"` // no language model answered
	Complete bool     `json:"complete"`           // every case was reached
	Summary  Summary  `json:"summary"`
	Results  []Result `json:"results"`
}

// Share is a part of a whole.
type Share struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}

func (s Share) plus(met bool) Share {
	if s.Of++; met {
		s.Count++
	}
	return s
}

// Percent is 0 when the whole is empty.
func (s Share) Percent() float64 { return 100 * float64(s.Count) / float64(max(1, s.Of)) }

// Summary adds results up.
type Summary struct {
	Accuracy        Share            `json:"accuracy"`
	ByTag           map[string]Share `json:"accuracy_by_tag"`
	FiltersHonoured Share            `json:"filters_honoured"`
	Untraced        Share            `json:"untraced_figures"`
	Unscored        int              `json:"unscored"`
	Broken          int              `json:"broken"`
	Usage           chat.Usage       `json:"usage"`
	MedianSeconds   float64          `json:"median_seconds"`
	MaxSeconds      float64          `json:"max_seconds"`
}

// Summarise adds results up.
func Summarise(results []Result) Summary {
	s := Summary{ByTag: map[string]Share{}}
	var seconds []float64
	for _, result := range results {
		switch result.Status {
		case Broken:
			s.Broken++
			continue
		case Unscored:
			s.Unscored++
		default:
			s.Accuracy = s.Accuracy.plus(result.Status == Passed)
			for _, tag := range result.Tags {
				s.ByTag[tag] = s.ByTag[tag].plus(result.Status == Passed)
			}
		}
		if result.FiltersHonoured != nil {
			s.FiltersHonoured = s.FiltersHonoured.plus(*result.FiltersHonoured)
		}
		s.Untraced = Share{s.Untraced.Count + len(result.Untraced), s.Untraced.Of + result.Figures}
		s.Usage, seconds = s.Usage.Plus(result.Usage), append(seconds, result.Seconds)
	}
	if slices.Sort(seconds); len(seconds) > 0 {
		s.MedianSeconds, s.MaxSeconds = (seconds[len(seconds)/2]+seconds[(len(seconds)-1)/2])/2, seconds[len(seconds)-1]
	}
	return s
}
