package libsvm_test

import (
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tatonne/tatonne/internal/format/libsvm"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

const clean = "+1 1:0.5 3:-2\n-1 2:1e3\n-1\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	features, targets := [][]float64{{0.5, 0, -2}, {0, 1000, 0}, {0, 0, 0}}, []float64{1, -1, -1}
	for name, text := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":       wide,
		"loose":        "# made by hand\n\n 1\t3:-2  1:.5 # unordered\n-1 qid:7 2:1000 \n\n-1.0",
		"from zero":    "1 0:0.5 2:-2\n-1 1:1000\n-1\n",
	} {
		data, err := libsvm.Parse("f", []byte(text), 3)
		if err != nil || !libsvm.Matches([]byte(text)) || !reflect.DeepEqual(data.Features, features) || !reflect.DeepEqual(data.Targets, targets) {
			t.Errorf("%s: got %v, %v", name, data, err)
		}
	}
}

func TestTablesDoNotMatch(t *testing.T) {
	for _, text := range []string{"", "a,b\n1,2\n", "1 2 3\n", "Run at 12:30\n1;2\n", "2024 results: final\n1,2\n"} {
		if libsvm.Matches([]byte(text)) {
			t.Errorf("%q matches", text)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":         "f has no samples",
		"1 1:1\n\nyes 1:2":  `f, line 3: a line starts with its target, but "yes"`,
		"1 1:1 2":           `line 1: "2" is not a pair`,
		"1 -1:1":            "is not a pair",
		"1 2147483648000:1": "but the size is 3",
		"1 2:1 2:1":         "has feature 2 twice",
		"1 2:nan":           `feature 2: "nan" is not a finite number`,
		"1 0:1\n1 3:1":      "that is 4 features, but the size is 3",
	} {
		if _, err := libsvm.Parse("f", []byte(text), 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestHeartScale(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "data/libsvm/heart_scale"))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := libsvm.Parse("heart_scale", text, 13); err != nil || len(data.Targets) != 270 {
		t.Fatalf("want 270 samples: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("\ufeff# note\r\n+1 qid:3 0:1e-3 2:-.5 # end\r\n\r\n-1\t1:2\r\n"))
	f.Add([]byte("\xff\xfe1\x00 \x000\x00:\x001\x00"))
	f.Fuzz(func(t *testing.T, text []byte) {
		libsvm.Matches(text)
		data, err := libsvm.Parse("f", text, 3)
		if err != nil {
			return
		}
		for i, row := range data.Features {
			if len(row) != 3 || math.IsNaN(0*row[0]+0*row[1]+0*row[2]+0*data.Targets[i]) {
				t.Fatalf("sample %d is %v, %v", i, row, data.Targets[i])
			}
		}
	})
}
