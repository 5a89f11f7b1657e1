package gpu

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// parseSequence reads a row of compiler output. It drops the waits on counters that the machine does not have.
func parseSequence(t *testing.T, a *Arch, sequence string) []Op {
	t.Helper()
	var ops []Op
	wait := func(loads, stores uint8) {
		if n := len(ops) - 1; n >= 0 && ops[n].Kind == Wait {
			ops[n].Loads, ops[n].Stores = min(ops[n].Loads, loads), min(ops[n].Stores, stores)
			return
		}
		ops = append(ops, Op{Kind: Wait, Loads: loads, Stores: stores})
	}
	for text := range strings.SplitSeq(sequence, "; ") {
		words := strings.Fields(text)
		has := func(word string) bool { return slices.Contains(words, word) }
		scope := Wavefront
		switch {
		case has("sc0") && has("sc1"), has("scope:SCOPE_SYS"):
			scope = System
		case has("sc1"), has("scope:SCOPE_DEV"):
			scope = Agent
		case has("scope:SCOPE_SE"):
			scope = Cluster
		case has("sc0"):
			scope = Workgroup
		}
		switch words[0] {
		case "-", "s_wait_bvhcnt", "s_wait_samplecnt", "s_wait_kmcnt", "s_wait_xcnt":
		case "s_waitcnt":
			if has("vmcnt(0)") {
				wait(0, 0)
			}
		case "s_wait_loadcnt", "s_wait_loadcnt_dscnt":
			wait(0, AnyCount)
		case "s_wait_storecnt":
			wait(AnyCount, 0)
		case "buffer_wbl2", "global_wb":
			ops = append(ops, Op{Kind: Writeback, Scope: scope})
		case "buffer_inv", "global_inv":
			ops = append(ops, Op{Kind: Invalidate, Scope: scope})
		case "global_load_dword", "global_load_b32":
			ops = append(ops, Op{Kind: Load, Scope: scope, NT: has("nt") || has("th:TH_LOAD_NT")})
		case "global_store_dword", "global_store_b32":
			ops = append(ops, Op{Kind: Store, Scope: scope, NT: has("nt") || has("th:TH_STORE_NT")})
		case "global_atomic_add_u32":
			ops = append(ops, Op{Kind: Atomic, Scope: scope, Returns: has("th:TH_ATOMIC_RETURN")})
		case "global_atomic_add":
			if scope = Agent; has("sc1") {
				scope = System
			}
			ops = append(ops, Op{Kind: Atomic, Scope: scope, Returns: has("sc0")})
		default:
			t.Fatalf("%s: unknown instruction %q", a.Name, text)
		}
	}
	return ops
}

func TestLowerMatchesCompiler(t *testing.T) {
	table, err := os.ReadFile("testdata/lowering.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]string{}
	for line := range strings.SplitSeq(strings.TrimSpace(string(table)), "\n") {
		cut := strings.LastIndex(line, "\t")
		rows[line[:cut]] = line[cut+1:]
	}
	primitives := []string{"load", "store", "rmw_add", "rmw_add_noret", "fence"}
	orders := []string{"plain", "nontemporal", "volatile", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}
	for _, name := range []string{"gfx942", "gfx950", "gfx1200", "gfx1250"} {
		a, _ := FindArch(name)
		unseen := map[string]bool{}
		for key := range rows {
			if strings.HasPrefix(key, name+"\t") {
				unseen[key] = true
			}
		}
		if len(unseen) == 0 {
			t.Errorf("%s has no rows", name)
		}
		for p, primitive := range primitives {
			for o, order := range orders {
				for scope := Wavefront; scope <= System; scope++ {
					column := scope.String()
					if Order(o) < Relaxed {
						column = "-"
					} else if scope == Cluster && name != "gfx1250" {
						column = "agent"
					}
					key := strings.Join([]string{name, primitive, order, column}, "\t")
					delete(unseen, key)
					sequence, listed := rows[key]
					got, err := a.Lower(Primitive(p), Order(o), scope)
					if listed != (err == nil) {
						t.Errorf("%s: has a row: %t, but the error is %v", key, listed, err)
					} else if listed && !reflect.DeepEqual(got, parseSequence(t, a, sequence)) {
						t.Errorf("%s: got %+v, want %s", key, got, sequence)
					}
				}
			}
		}
		if len(unseen) > 0 {
			t.Errorf("rows not tested: %v", unseen)
		}
	}
}

func TestSyncThreads(t *testing.T) {
	wait, barrier := Op{Kind: Wait}, Op{Kind: Barrier}
	for name, want := range map[string][]Op{
		"gfx942":  {barrier},
		"gfx950":  {barrier},
		"gfx1250": {wait, barrier, wait},
		"gfx1201": {wait, barrier, wait, {Kind: Invalidate, Scope: Cluster}},
	} {
		a, _ := FindArch(name)
		if got := a.SyncThreads(Workgroup); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
