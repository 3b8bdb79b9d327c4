package wire

import (
	"fmt"
	"net/url"
	"reflect"
	"strconv"
	"strings"
)

// formDecoder reads the flattened keys of the query protocols, such as Targets.member.1.Port.
type formDecoder struct {
	form     url.Values
	present  map[string]bool // every key, and every dotted prefix of one
	listStep string
}

func newFormDecoder(p Protocol, form url.Values) formDecoder {
	d := formDecoder{form: form, present: map[string]bool{"": true}, listStep: ".member."}
	if p == EC2Query {
		d.listStep = "."
	}
	for key := range form {
		for end := len(key); end > 0; end = strings.LastIndexByte(key[:end], '.') {
			d.present[key[:end]] = true
		}
	}
	return d
}

func (d formDecoder) decode(key string, v reflect.Value) error {
	if !d.present[key] {
		return nil
	}
	switch kind := v.Kind(); kind {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(key, v.Elem())
	case reflect.Struct:
		return d.decodeStruct(key, v)
	case reflect.Slice:
		return d.decodeList(key, v)
	case reflect.Bool:
		v.SetBool(d.form.Get(key) == "true")
	case reflect.Int:
		n, err := strconv.ParseInt(d.form.Get(key), 10, 32)
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		v.SetInt(n)
	default:
		v.SetString(d.form.Get(key))
	}
	return nil
}

func (d formDecoder) decodeStruct(key string, v reflect.Value) error {
	for _, f := range fieldsOf(v.Type()) {
		if err := d.decode(strings.TrimPrefix(key+"."+f.pascal, "."), v.FieldByIndex(f.index)); err != nil {
			return err
		}
	}
	return nil
}

func (d formDecoder) decodeList(key string, v reflect.Value) error {
	for n := 1; d.present[key+d.listStep+strconv.Itoa(n)]; n++ {
		item := reflect.New(v.Type().Elem()).Elem()
		if err := d.decode(key+d.listStep+strconv.Itoa(n), item); err != nil {
			return err
		}
		v.Set(reflect.Append(v, item))
	}
	return nil
}
