package wire

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// Encoder writes one reply.
type Encoder struct {
	Protocol Protocol
	// Shift is added to every time. CBOR replies are neither shifted nor thinned.
	Shift time.Duration
	// Drop, if set, is asked about each optional field below the top level, by its wire name.
	Drop func(field string) bool

	buf   []byte
	depth int
}

// Encode returns the body of the reply to an operation.
func (e *Encoder) Encode(operation string, reply any) ([]byte, error) {
	v := reflect.ValueOf(reply)
	switch e.Protocol {
	case CBOR:
		mode, err := cbor.EncOptions{Time: cbor.TimeUnix, TimeTag: cbor.EncTagRequired, NilContainers: cbor.NilContainerAsEmpty}.EncMode()
		if err != nil {
			return nil, err
		}
		return mode.Marshal(reply)
	case Query:
		e.buf = fmt.Appendf(e.buf, "<%sResponse>", operation)
		e.element(operation+"Result", v)
		e.buf = fmt.Appendf(e.buf, "<ResponseMetadata><RequestId>%s</RequestId></ResponseMetadata></%sResponse>", requestID, operation)
	case EC2Query:
		e.element(operation+"Response", v)
	case CamelJSON, PascalJSON, RestJSON:
		e.json(v)
	}
	return e.buf, nil
}

// members visits the fields of a struct that are to be sent.
func (e *Encoder) members(v reflect.Value, visit func(name string, value reflect.Value)) {
	e.depth++
	for _, f := range fieldsOf(v.Type()) {
		name, value := f.camel, v.FieldByIndex(f.index)
		if e.Protocol == PascalJSON || e.Protocol == Query {
			name = f.pascal
		}
		if f.omits(value) || e.Drop != nil && e.depth > 1 && !isPlain(value.Kind()) && e.Drop(name) {
			continue
		}
		visit(name, value)
	}
	e.depth--
}

func (e *Encoder) time(v reflect.Value) time.Time {
	t, _ := reflect.TypeAssert[time.Time](v)
	return t.Add(e.Shift)
}

func (e *Encoder) json(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == timeType:
		e.buf = strconv.AppendFloat(e.buf, float64(e.time(v).UnixMilli())/1000, 'f', 3, 64)
	case kind == reflect.Pointer, kind == reflect.Interface:
		e.json(v.Elem())
	case kind == reflect.Struct:
		e.buf = append(e.buf, '{')
		e.members(v, func(name string, value reflect.Value) {
			e.buf = append(append(append(e.buf, '"'), name...), '"', ':')
			e.json(value)
			e.buf = append(e.buf, ',')
		})
		e.buf = append(bytes.TrimSuffix(e.buf, []byte{','}), '}')
	case kind == reflect.Slice:
		e.buf = append(e.buf, '[')
		for i := range v.Len() {
			e.json(v.Index(i))
			e.buf = append(e.buf, ',')
		}
		e.buf = append(bytes.TrimSuffix(e.buf, []byte{','}), ']')
	case kind == reflect.String && needsNoEscape(v.String()):
		e.buf = append(append(append(e.buf, '"'), v.String()...), '"')
	case kind == reflect.String, kind == reflect.Map:
		text, _ := json.Marshal(v.Interface()) // maps hold only strings or decoded JSON
		e.buf = append(e.buf, text...)
	default:
		e.scalar(v)
	}
}

func (e *Encoder) element(name string, v reflect.Value) {
	v = reflect.Indirect(v)
	e.buf = append(append(append(e.buf, '<'), name...), '>')
	switch kind := v.Kind(); {
	case v.Type() == timeType:
		e.buf = e.time(v).UTC().AppendFormat(e.buf, "2006-01-02T15:04:05.000Z")
	case kind == reflect.Struct:
		e.members(v, e.element)
	case kind == reflect.Slice:
		item := "member"
		if e.Protocol == EC2Query {
			item = "item"
		}
		for i := range v.Len() {
			e.element(item, v.Index(i))
		}
	case kind == reflect.String:
		e.buf = appendXMLText(e.buf, v.String())
	default:
		e.scalar(v)
	}
	e.buf = append(append(append(e.buf, '<', '/'), name...), '>')
}

func (e *Encoder) scalar(v reflect.Value) {
	switch {
	case v.CanInt():
		e.buf = strconv.AppendInt(e.buf, v.Int(), 10)
	case v.CanFloat():
		e.buf = strconv.AppendFloat(e.buf, v.Float(), 'f', -1, 64)
	default:
		e.buf = strconv.AppendBool(e.buf, v.Bool())
	}
}

func appendXMLText(buf []byte, s string) []byte {
	if needsNoEscape(s) {
		return append(buf, s...)
	}
	w := bytes.NewBuffer(buf)
	_ = xml.EscapeText(w, []byte(s)) // a bytes.Buffer never fails
	return w.Bytes()
}

func needsNoEscape(s string) bool {
	for i := range len(s) {
		if b := s[i]; b < ' ' || b > '~' || b == '"' || b == '\\' || b == '<' || b == '>' || b == '&' {
			return false
		}
	}
	return true
}
