package num

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

// The table holds the value of every byte, from ml_dtypes 0.5.4.
func TestFP8Values(t *testing.T) {
	text, err := os.ReadFile("testdata/fp8-values.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(rows) != 257 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for code, row := range rows[1:] {
		for i, dtype := range []DType{FP8E4M3, e4m3FNUZ, FP8E5M2, e5m2FNUZ} {
			want, err := strconv.ParseFloat(row[1+i], 64)
			if err != nil {
				t.Fatal(err)
			}
			b := []byte{byte(code)}
			got := dtype.Decode(b)
			if math.IsNaN(want) && math.IsNaN(got) {
				continue
			}
			if dtype.Encode(b, want); math.Float64bits(got) != math.Float64bits(want) || b[0] != byte(code) {
				t.Errorf("%s: %#x is %g, want %g, which becomes %#x", rows[0][1+i], code, got, want, b[0])
			}
		}
	}
}

// The hashes are of all 65,536 sums by ml_dtypes 0.5.4. ROCm/rocm-systems#9556 reports the same overflow counts.
func TestFP8Sums(t *testing.T) {
	for _, row := range []struct {
		dtype             DType
		overflows         int
		plain, saturating string
	}{
		{FP8E4M3, 436, "b6d968ccbb94ef01", "7820b22393da1d32"},
		{e4m3FNUZ, 496, "f85b2da2e9993c26", "4fcb18fd3b86e9e8"},
		{FP8E5M2, 120, "fe0873256094ceb1", "718e4862472270d0"},
		{e5m2FNUZ, 120, "c2cd1d9661cdfa94", "cb4fbc77dbc76e7e"},
	} {
		finite := func(b byte) bool { return math.Abs(row.dtype.Decode([]byte{b})) <= math.MaxFloat64 }
		for saturate, want := range map[bool]string{false: row.plain, true: row.saturating} {
			sums, b := make([]byte, 1<<16), make([]byte, 1<<16)
			for i := range sums {
				sums[i], b[i] = byte(i>>8), byte(i)
			}
			Arithmetic{DType: row.dtype, Saturate: saturate}.Combine(sums, b)
			overflows, wantOverflows := 0, row.overflows
			if saturate {
				wantOverflows = 0
			}
			for i, sum := range sums {
				if finite(byte(i>>8)) && finite(byte(i)) && !finite(sum) {
					overflows++
				}
				// The hashed tables give a NaN no sign.
				if sum == 0xff && math.IsNaN(row.dtype.Decode(sums[i:])) {
					sums[i] = 0x7f
				}
			}
			if got := fmt.Sprintf("%x", sha256.Sum256(sums))[:16]; got != want || overflows != wantOverflows {
				t.Errorf("%s %s, saturate %t: hash %s and %d overflows, want %s and %d",
					row.dtype, row.dtype.Encoding(), saturate, got, overflows, want, wantOverflows)
			}
		}
	}
}

func TestPackedScale(t *testing.T) {
	for _, row := range []struct {
		dtype DType
		ranks int
		want  float64
	}{{FP8E4M3, 2, 0.5}, {e4m3FNUZ, 2, 0.25}, {FP8E4M3, 3, 0.34375}, {e5m2FNUZ, 8, 0.0625}, {F16, 4, 0.25}} {
		if got := (Arithmetic{DType: row.dtype, Ranks: row.ranks, PackedScale: true}).Factor(); got != row.want {
			t.Errorf("%+v: the factor is %g", row, got)
		}
	}
}
