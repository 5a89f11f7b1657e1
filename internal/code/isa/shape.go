package isa

import "fmt"

// A Shape is the extent of a block or a grid in x, y and z. Its members are numbered with x changing fastest.
type Shape [3]int

// Size is how many members it has.
func (s Shape) Size() int { return s[0] * s[1] * s[2] }

// String spells it as a scenario does.
func (s Shape) String() string {
	switch {
	case s[2] != 1:
		return fmt.Sprintf("[%d, %d, %d]", s[0], s[1], s[2])
	case s[1] != 1:
		return fmt.Sprintf("[%d, %d]", s[0], s[1])
	}
	return fmt.Sprint(s[0])
}

// coordinates are those of the member with a number.
func (s Shape) coordinates(n int) [3]uint32 {
	if n < s[0] {
		return [3]uint32{uint32(n)}
	}
	return [3]uint32{uint32(n % s[0]), uint32(n / s[0] % s[1]), uint32(n / s[0] / s[1])}
}

// RequiredBlock returns the only block that the kernel was compiled for, if it has one.
func (k *Kernel) RequiredBlock() (Shape, bool) {
	if len(k.meta.RequiredBlock) != len(Shape{}) {
		return Shape{}, false
	}
	only := Shape(k.meta.RequiredBlock)
	return only, only.Size() > 0
}
