package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/collsim/collsim/sim"
)

// Is the cheap fence enough for an all-reduce on MI355X?
func Example() {
	for _, fence := range []string{"cheap", "system"} {
		scenario, err := sim.Load("allreduce", sim.Set("ranks", "2"), sim.Set("policy.post_send_fence", fence))
		if err != nil {
			log.Fatal(err)
		}
		result, err := scenario.Run(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", fence, result.Verdict)
	}
	// Output:
	// cheap: wrong-data
	// system: pass
}

func ExampleParse() {
	scenario, err := sim.Parse("message.yaml", []byte(`
buffers:
  data: {at: gpu1, kind: uncached}
  flag: {at: gpu1, kind: uncached}
kernels:
  - at: gpu0
    code: |
      store(data, 1)
      store(flag, 1, release, system)
  - at: gpu1
    code: |
      for load(flag, acquire, system) == 0 {}
      assert(load(data) == 1)
`))
	if err != nil {
		log.Fatal(err)
	}
	result, err := scenario.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, "exhaustive:", result.Exhaustive)
	// Output: pass exhaustive: true
}
