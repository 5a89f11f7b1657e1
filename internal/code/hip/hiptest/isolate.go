package hiptest

import "os"

// isolated marks an environment that is set up already. A test's child, which is the same binary, keeps what it is given.
const isolated = "COLLSIM_TEST_ISOLATED"

// Environment is what keeps a test from the user's cache and from an installed ROCm.
func Environment() map[string]string {
	return map[string]string{"COLLSIM_CACHE": "off", "COLLSIM_HEADERS": "own", isolated: "1"}
}

// Every test that compiles imports this package, so none can forget to isolate itself.
func init() {
	if os.Getenv(isolated) != "" {
		return
	}
	for name, value := range Environment() {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
}
