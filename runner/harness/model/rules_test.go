package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/openrouter"
)

// conversation has an entry for each letter: system, user, assistant with text, calls alone, tool.
func conversation(letters string) (entries []*window.Entry) {
	for _, letter := range letters {
		entries = append(entries, window.NewEntry("", map[rune]openrouter.Message{
			's': {Role: "system", Text: "x"}, 'u': {Role: "user", Text: "x"}, 'a': {Role: "assistant", Text: "x"},
			'c': {Role: "assistant", Calls: []openrouter.ToolCall{{ID: "1"}}}, 't': {Role: "tool", Text: "x"},
		}[letter]))
	}
	return entries
}

func TestMark(t *testing.T) {
	for letters, want := range map[string]string{
		"su":                           ".H",
		"suu":                          "..H",
		"suct":                         ".H.m",
		"suatatata":                    ".H......m",
		"suatatatat":                   ".H......Hm",
		"suctctctctctctctctctctctctct": ".H.............H.......H...m",
	} {
		forms := make([]openrouter.Form, len(letters))
		mark(forms, conversation(letters), true)
		var got []byte
		for _, form := range forms {
			got = append(got, "..mH"[form])
		}
		if string(got) != want {
			t.Errorf("%s: markers = %s, want %s", letters, got, want)
		}
	}
}

func TestLoopDetectorAgreesWithRecounting(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		size, threshold, offenders, run := 1+random.IntN(12), 1+random.IntN(3), 1+random.IntN(2), random.IntN(6)
		detector := loopDetector{knobs: capset.LoopDetection{
			Enabled: true, WindowWords: new(uint64(size)), RepeatThreshold: new(uint64(threshold)),
			MinOffenders: new(uint64(offenders)), MinSaturatedRun: new(uint64(run)), MaxResponseChars: new(uint64(0)),
		}}
		var words []string
		for saturated, want := 0, false; !want && len(words) < 60; {
			word := fmt.Sprint("w", random.IntN(5))
			words = append(words, word)
			counts, found := map[string]int{}, 0
			for _, recent := range words[max(0, len(words)-size):] {
				if counts[recent]++; counts[recent] == threshold+1 {
					found++
				}
			}
			if saturated++; found < offenders {
				saturated = 0
			}
			want = saturated > 0 && saturated >= run
			detector.read(word[:1])
			if got := detector.read(word[1:] + []string{" ", "\n ", `\n`}[random.IntN(3)]); got != want {
				t.Fatalf("seed %d: after %v tripped = %t, want %t", seed, words, got, want)
			}
		}
	}
}

func TestClassifyLosesNoToken(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		usage, visible := openrouter.Usage{Prompt: new(random.Int64N(20)), Completion: new(random.Int64N(20))}, random.Int64N(20)
		usage.PromptDetails.Cached, usage.CompletionDetails.Reasoning = new(random.Int64N(25)), new(random.Int64N(25))
		tokens, _ := classify(usage, visible)
		got := []int64{*tokens.UncachedInput, *tokens.CachedInput, *tokens.Output, *tokens.Reasoning}
		if got[0]+got[1] != *usage.Prompt || got[2]+got[3] != *usage.Completion || slices.Min(got) < 0 || got[2] < min(visible, *usage.Completion) {
			t.Fatalf("%d in and %d out, %d visible, became %v", *usage.Prompt, *usage.Completion, visible, got)
		}
	}
}
