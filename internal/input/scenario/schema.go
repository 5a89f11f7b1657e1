package scenario

import "reflect"

// DocumentType returns the struct that a scenario file is read into, for those who describe its keys.
func DocumentType() reflect.Type { return reflect.TypeFor[document]() }

// ParamNames lists the parameters that the file declares.
func (f *File) ParamNames() []string {
	var names []string
	if params := f.root.Get("params"); params != nil {
		for _, p := range params.Fields {
			names = append(names, p.Key)
		}
	}
	return names
}
