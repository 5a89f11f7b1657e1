// Package slab hands out parts of large allocations, which grow so that a small run stays small.
package slab

// Of is a slab of one type. Its zero value is ready for use.
type Of[T any] struct {
	rest []T
	size int
}

// Take returns n zero values. An allocation holds at most so many, unless n is more.
func (s *Of[T]) Take(n, most int) []T {
	const least = 8
	if len(s.rest) < n {
		s.size = min(max(2*s.size, least), most)
		s.rest = make([]T, max(s.size, n))
	}
	taken := s.rest[:n:n]
	s.rest = s.rest[n:]
	return taken
}
