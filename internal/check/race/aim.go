package race

import "github.com/collsim/collsim/internal/machine/schedule"

// Aim is how a schedule could bring a race about.
type Aim struct {
	// Delays lists instructions, each of which one schedule should hold back.
	Delays []schedule.Delay
	// Stale says that it takes a cached line, and Narrow that it takes a GPU on which agent scope stays in L2.
	Stale, Narrow bool
}

// AimAt returns the aim for a race that a Detector found.
func AimAt(r *Race) Aim { return r.aim }

func aimOf(i *Instance) Aim {
	delay := func(p Party, issue bool) schedule.Delay {
		return schedule.Delay{Actor: p.Wave.Actor, Site: p.Site, Issue: issue}
	}
	aim := Aim{Stale: i.Lack.Kind() == NoAcquire, Narrow: i.Lack == NarrowAccess || i.Lack == NarrowWriteback || i.Lack == NarrowInvalidate}
	switch {
	case i.Lack == EarlyUse:
	case i.Lack.Kind() == Unordered:
		aim.Delays = []schedule.Delay{delay(i.First, true), delay(i.Second, true)}
	case aim.Stale:
		aim.Delays = []schedule.Delay{delay(i.First, true)}
	case i.Lack == WritebackInFlight:
		aim.Delays = []schedule.Delay{delay(i.Fence, false)}
	default:
		aim.Delays = []schedule.Delay{delay(i.First, false)}
	}
	return aim
}
