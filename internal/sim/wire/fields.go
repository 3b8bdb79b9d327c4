package wire

import (
	"reflect"
	"strings"
	"sync"
	"time"
)

type field struct {
	index         []int
	pascal, camel string
	omitZero      bool
}

var (
	timeType    = reflect.TypeFor[time.Time]()
	fieldCache  sync.Map // reflect.Type to []field
	initialisms = strings.NewReplacer("ARN", "Arn", "CIDR", "Cidr", "ID", "Id", "IP", "Ip", "VPC", "Vpc", "CPU", "Cpu",
		"URL", "Url", "URI", "Uri", "EC2", "Ec2", "HTTP", "Http", "ACL", "Acl", "NAT", "Nat")
)

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		fields, _ := cached.([]field)
		return fields
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if !f.IsExported() || f.Anonymous {
			continue
		}
		name, option, _ := strings.Cut(f.Tag.Get("wire"), ",")
		pascal := initialisms.Replace(f.Name)
		camel := strings.ToLower(pascal[:1]) + pascal[1:]
		if name != "" {
			camel = name
			if name[0] < 'a' {
				pascal = name
			}
		}
		fields = append(fields, field{index: f.Index, pascal: pascal, camel: camel, omitZero: option == "omitzero"})
	}
	fieldCache.Store(t, fields)
	return fields
}

// isPlain reports whether the SDK reads a missing value of this kind as a zero, a false or an
// empty list, so that leaving it out would state something untrue.
func isPlain(k reflect.Kind) bool {
	return k == reflect.Bool || k == reflect.Int || k == reflect.Int64 || k == reflect.Float64 || k == reflect.Slice
}

func (f field) omits(v reflect.Value) bool {
	alwaysSent := isPlain(v.Kind()) && v.Kind() != reflect.Slice && !f.omitZero
	return !alwaysSent && v.IsZero()
}
