package race

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestClocksAgreeWithMaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	clocks, models := []*clock{nil}, []map[uint32]uint32{{}}
	var names []uint32
	for range 600 {
		i, j := rng.IntN(len(clocks)), rng.IntN(len(clocks))
		c, model := clocks[i], maps.Clone(models[i])
		if rng.IntN(2) == 0 {
			name, time := rng.Uint32N(1<<(1+rng.IntN(26))), 1+rng.Uint32N(9)
			c, model[name], names = c.with(name, time), max(model[name], time), append(names, name, name+1)
		} else {
			c = join(c, clocks[j])
			for name, time := range models[j] {
				model[name] = max(model[name], time)
			}
		}
		clocks, models = append(clocks, c), append(models, model)
	}
	for i, c := range clocks {
		for _, name := range names {
			if got := c.get(name); got != models[i][name] {
				t.Fatalf("clock %d has %d at %d, want %d", i, name, got, models[i][name])
			}
		}
	}
}
