package optimize

import (
	"reflect"
	"testing"

	"github.com/collsim/collsim/sim/proto"
)

func TestAnAxisHasItsFieldsKeyAndEveryValue(t *testing.T) {
	var p proto.Policy
	for _, a := range axes(&p) {
		a.levels[0].set()
		for f, value := range reflect.ValueOf(p).Fields() {
			names := value.Interface().(interface{ Names() []string }).Names()
			if !value.IsZero() && (a.key != "policy."+f.Tag.Get("key") || len(a.levels) != len(names)-1) {
				t.Errorf("%s sets %s, and has %d levels for %q", a.key, f.Name, len(a.levels), names)
			}
		}
		if a.auto(); p != (proto.Policy{}) {
			t.Fatalf("%s at auto leaves %+v", a.key, p)
		}
	}
}
