package workspace

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/fleet/fleet/internal/git"
)

// The parts of an entry in an index file; see gitformat-index(5).
const (
	statSize      = 40
	flagsExtended = 0x4000
	flagsUnusual  = 0xf000 // assumed unchanged, extended or unmerged
	flagSparse    = 0x4000 // among the extended flags
)

// parseIndex returns the entries of an index file with their stamps, which no git
// command prints in a fixed form. It declines a file that is damaged, or not the whole index.
func parseIndex(data []byte, idSize int) (entries []entry, stamps []stamp, ok bool) {
	if len(data) < 12+idSize || string(data[:4]) != "DIRC" {
		return nil, nil, false
	}
	word := func(i int) uint32 { return binary.BigEndian.Uint32(data[4*i:]) }
	when := func(i int) int64 { return int64(word(i))*int64(time.Second) + int64(word(i+1)) }
	version, count := word(1), int(word(2))
	if data = data[12 : len(data)-idSize]; version < 2 || version > 4 || count > len(data)/statSize {
		return nil, nil, false
	}
	entries, stamps = make([]entry, count), make([]stamp, count)
	previous := ""
	for i := range entries {
		at := statSize + idSize + 2
		if len(data) < at+2 {
			return nil, nil, false
		}
		e := entry{tag: tagPlain, mode: indexMode(word(6)), id: hex.EncodeToString(data[statSize : at-2])}
		flags := binary.BigEndian.Uint16(data[at-2:])
		if flags&flagsUnusual == 0 {
			stamps[i] = stamp{e.mode, when(0), when(2), word(5), word(9)}
		} else if flags&flagsExtended != 0 {
			if at += 2; binary.BigEndian.Uint16(data[at-2:])&flagSparse != 0 {
				e.tag = tagSparse
			}
		}
		if version == 4 { // a name starts with the one before, less some bytes
			cut := -1
			for more := true; more && at < len(data); at++ {
				cut, more = (cut+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
			}
			if cut < 0 || cut > len(previous) {
				return nil, nil, false
			}
			e.name = previous[:len(previous)-cut]
		}
		length := bytes.IndexByte(data[at:], 0)
		end := at + length + 1
		if version < 4 {
			end = (end + 7) &^ 7
		}
		if length < 0 || end > len(data) {
			return nil, nil, false
		}
		e.name += string(data[at : at+length])
		entries[i], previous, data = e, e.name, data[end:]
	}
	// An extension that does not start with a capital changes what the entries mean.
	for len(data) >= 8 && 'A' <= data[0] && data[0] <= 'Z' && int64(word(1)) <= int64(len(data)-8) {
		data = data[8+word(1):]
	}
	return entries, stamps, len(data) == 0
}

func indexMode(mode uint32) string {
	if mode == 0o100644 {
		return git.ModeFile
	}
	return strconv.FormatUint(uint64(mode), 8)
}
