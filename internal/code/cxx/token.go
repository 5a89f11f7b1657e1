package cxx

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	token = regexp.MustCompile(`::|\w+|\S`)
	// unsaid is what does not tell kernels apart, or cannot be written.
	unsaid = regexp.MustCompile(`\(anonymous namespace\)::|\[abi:\w+\]|\b(const|volatile|(__)?restrict(__)?|struct|class|enum|typename|AS\d+)\b`)
	cast   = regexp.MustCompile(`\([\w\s:]+\)\s*(-?\d)|\b(?:static_cast\s*<[\w\s:]+>|[\w:]+)\s*[({]\s*(-?\d\w*)\s*[)}]`)
	// integer is a run of the words of which an integer type is made.
	integer = regexp.MustCompile(`\b(?:(?:unsigned|signed|long|short|int|char)\b\s*)+`)
	sized   = regexp.MustCompile(`\b(?:std::)?(u?int(?:8|16|32|64|ptr)_t|s?size_t|ptrdiff_t|uint)\b`)
	vector  = regexp.MustCompile(`\b(u?)(char|short|int|long|longlong|float|double)([1-4])\b`)
)

// tokens splits a name, so that the usual spellings of one thing come out the same.
func tokens(name string) []string {
	name = cast.ReplaceAllString(unsaid.ReplaceAllString(name, " "), "$1$2")
	name = vector.ReplaceAllStringFunc(name, expandVector)
	name = integer.ReplaceAllStringFunc(sized.ReplaceAllStringFunc(name, expandSized), integerType)
	all := token.FindAllString(strings.ReplaceAll(name, "(void)", "()"), -1)
	for i, t := range all {
		switch t {
		case "true":
			all[i] = "1"
		case "false":
			all[i] = "0"
		case "__half", "__half2":
			all[i] = t[2:]
		case "__hip_bfloat16", "__nv_bfloat16", "nv_bfloat16":
			all[i] = "__hip_bfloat16"
		default:
			if n, err := strconv.ParseUint(strings.TrimRight(t, "uUlLzZ"), 0, 64); err == nil {
				all[i] = strconv.FormatUint(n, 10)
			}
		}
	}
	return all
}

// expandVector writes out HIP's typedefs, such as uint4.
func expandVector(name string) string {
	m := vector.FindStringSubmatch(name)
	element := strings.Replace(m[2], "longlong", "long long", 1)
	if m[1] != "" {
		element = "unsigned " + element
	}
	return "HIP_vector_type<" + element + ", " + m[3] + ">"
}

// expandSized writes out the typedefs of stdint.h, as on 64-bit Linux.
func expandSized(name string) string {
	name = strings.TrimPrefix(name, "std::")
	sign := "signed "
	if name[0] == 'u' || name == "size_t" {
		sign = "unsigned "
	}
	switch strings.TrimPrefix(name, "u") {
	case "int8_t":
		return sign + "char"
	case "int16_t":
		return sign + "short"
	case "int32_t", "int":
		return sign + "int"
	}
	return sign + "long"
}

// integerType makes one word of an integer type, in whatever order its words came.
func integerType(words string) string {
	size := "int"
	for _, s := range []string{"char", "short", "long"} {
		if n := strings.Count(words, s); n > 0 {
			size = strings.Repeat(s, n)
		}
	}
	switch {
	case strings.Contains(words, "unsigned"):
		size = "unsigned_" + size
	case size == "char" && strings.Contains(words, "signed"):
		size = "signed_char"
	}
	return size + " "
}

func isWord(t string) bool {
	c := t[0] | 0x20
	return t[0] == '_' || 'a' <= c && c <= 'z'
}
