package iac

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const maxBytes = 512 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MB, the most that ecsmap reads", maxBytes>>20)

// readFile returns a file's bytes and when they were written. The path "-" is standard input.
func readFile(path string, stdin io.Reader) ([]byte, time.Time, error) {
	if path == "-" {
		if stdin == nil {
			return nil, time.Time{}, errors.New("there is none to read")
		}
		data, err := readAll(stdin, 0)
		return data, time.Now(), err
	}
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, time.Time{}, failure.Err // the caller names the file
	} else if err != nil {
		return nil, time.Time{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, time.Time{}, err
	case info.IsDir():
		return nil, time.Time{}, errors.New("it is a directory; name a template in it (CDK's are cdk.out/*.template.json), or run " + makePlan)
	case info.Size() > maxBytes:
		return nil, time.Time{}, errTooLarge
	}
	data, err := readAll(file, int(info.Size()))
	return data, info.ModTime(), err
}

func readAll(reader io.Reader, expected int) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(reader, maxBytes+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > maxBytes {
		return nil, errTooLarge
	}
	return buffer.Bytes(), nil
}

// toUTF8 decodes text as editors and shells save it, with or without a byte order mark.
func toUTF8(data []byte) ([]byte, error) {
	var from encoding.Encoding
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		from = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), len(data) > 3 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case starts("\xfe\xff"), len(data) > 3 && data[0] == 0 && data[1] != 0 && data[2] == 0:
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff")), nil
	}
	return from.NewDecoder().Bytes(data)
}
