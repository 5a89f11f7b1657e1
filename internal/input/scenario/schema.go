package scenario

import "reflect"

// DocumentType returns the struct that a scenario file is read into, for those who describe its keys.
func DocumentType() reflect.Type { return reflect.TypeFor[document]() }

// ParamNames lists the parameters that the file declares.
func (f *File) ParamNames() []string { return f.namesUnder("params") }

// BufferNames lists its buffers.
func (f *File) BufferNames() []string { return f.namesUnder("buffers") }

func (f *File) namesUnder(key string) []string {
	var names []string
	if named := f.root.Get(key); named != nil {
		for _, p := range named.Fields {
			names = append(names, p.Key)
		}
	}
	return names
}
