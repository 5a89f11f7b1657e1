package diag

import "testing"

func TestNearest(t *testing.T) {
	valid := []string{"pass", "hang", "wrong-data", "post_send_fence", "ranks", "ll", "ll128", "size", "resize_all"}
	for name, want := range map[string]string{
		"wrong": "wrong-data", "FENCE": "post_send_fence", "rnaks": "ranks", "ll12": "ll128", "l": "ll", "siz": "size", "hung": "hang",
	} {
		if got := Nearest(name, valid); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
