package parquet

// The metadata that a reader needs, by the numbers that parquet.thrift gives the fields. The library's structures hold all
// that the format has, and so take ten times the size of a footer. These leave each row group undecoded until its turn.

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

type footer struct {
	schema  []format.SchemaElement
	rows    int64
	groups  []groupEntry
	ordered []bool // for each leaf: whether the order of its statistics is a known one
}

type groupEntry struct {
	encoded []byte // starts with its description
	rows    int64
}

func (d *decoder) footer() (f footer) {
	d.structure(1<<2|1<<3|1<<4, func(field int) {
		switch field {
		case 2:
			d.list(func(int) { f.schema = append(f.schema, d.schemaElement()) })
		case 3:
			f.rows = d.int64()
		case 4:
			d.list(func(int) { f.groups = append(f.groups, d.groupEntry()) })
		case 7:
			d.list(func(int) {
				f.ordered = append(f.ordered, member[format.ColumnOrderValue](d, &format.TypeDefinedOrder{}, &format.IEEE754TotalOrder{}) != nil)
			})
		}
	})
	return f
}

// A newFooter is one that is written. Its row groups are encoded one at a time, which saves as much.
type newFooter struct {
	Version   int32                              `thrift:"1,required"`
	Schema    thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	Rows      int64                              `thrift:"3,required"`
	Groups    thrift.Slice[encodedStruct]        `thrift:"4,required"`
	CreatedBy string                             `thrift:"6,optional"`
	Orders    thrift.Slice[format.ColumnOrder]   `thrift:"7,optional"`
}

func (d *decoder) groupEntry() groupEntry {
	g := groupEntry{encoded: d.rest}
	d.structure(1<<3, func(field int) {
		if field == 3 {
			g.rows = d.int64()
		}
	})
	return g
}

// member returns the one that a union holds, or nil if that is none of the known.
func member[T thrift.UnionMember](d *decoder, known ...T) (found T) {
	d.structure(0, func(field int) {
		for _, m := range known {
			if int(m.FieldID()) == field {
				found = m
				d.structure(0, func(field int) { d.parameter(m, field) })
			}
		}
	})
	return found
}

// parameter reads a field of a logical type. Those that have any have two.
func (d *decoder) parameter(logical any, field int) {
	if field != 1 && field != 2 {
		return
	}
	switch t := logical.(type) {
	case *format.DecimalType:
		if field == 1 {
			t.Scale = d.int32()
		} else {
			t.Precision = d.int32()
		}
	case *format.IntType:
		if field == 1 {
			t.BitWidth = int8(d.int32())
		} else {
			t.IsSigned = d.bool()
		}
	case *format.TimeType:
		d.parameter((*format.TimestampType)(t), field)
	case *format.TimestampType:
		if field == 1 {
			t.IsAdjustedToUTC = d.bool()
		} else {
			t.Unit.Value = member[format.TimeUnitValue](d, &format.MilliSeconds{}, &format.MicroSeconds{}, &format.NanoSeconds{})
		}
	}
}

func (d *decoder) schemaElement() (e format.SchemaElement) {
	d.structure(1<<4, func(field int) {
		switch field {
		case 1:
			e.Type.Set(format.Type(d.int32()))
		case 2:
			e.TypeLength.Set(d.int32())
		case 3:
			e.RepetitionType.Set(format.FieldRepetitionType(d.int32()))
		case 4:
			e.Name = string(d.bytes())
		case 5:
			e.NumChildren.Set(d.int32())
		case 6:
			e.ConvertedType.Set(deprecated.ConvertedType(d.int32()))
		case 7:
			e.Scale.Set(d.int32())
		case 8:
			e.Precision.Set(d.int32())
		case 10:
			e.LogicalType.Value = member[format.LogicalTypeValue](d, &format.StringType{}, &format.MapType{}, &format.ListType{},
				&format.EnumType{}, &format.DecimalType{}, &format.DateType{}, &format.TimeType{}, &format.TimestampType{}, &format.IntType{},
				&format.NullType{}, &format.JsonType{}, &format.BsonType{}, &format.UUIDType{}, &format.Float16Type{})
		}
	})
	return e
}

// A chunkEntry describes a chunk of a row group.
type chunkEntry struct {
	elsewhere, encrypted bool
	described            bool // the rest is there

	physical         format.Type
	codec            format.CompressionCodec
	entries, size    int64
	data, dictionary int64 // offsets
	statistics
}

type statistics struct {
	min, max, oldMin, oldMax []byte
	nulls                    thrift.Null[int64]
}

// chunkEntries reads a row group, which must have so many.
func (d *decoder) chunkEntries(count int) []chunkEntry {
	chunks, found := make([]chunkEntry, count), 0
	d.structure(1<<1, func(field int) {
		if field == 1 {
			d.list(func(place int) {
				if found = place + 1; place < count {
					d.chunkEntry(&chunks[place])
				}
			})
		}
	})
	if found != count {
		d.fail(errThrift)
	}
	return chunks
}

func (d *decoder) chunkEntry(c *chunkEntry) {
	d.structure(0, func(field int) {
		switch field {
		case 1:
			c.elsewhere = len(d.bytes()) > 0
		case 3:
			d.chunkMeta(c)
		case 8:
			c.encrypted = true
		}
	})
}

func (d *decoder) chunkMeta(c *chunkEntry) {
	c.described = true
	d.structure(1<<1|1<<4|1<<5|1<<6|1<<9, func(field int) {
		switch field {
		case 1:
			c.physical = format.Type(d.int32())
		case 4:
			c.codec = format.CompressionCodec(d.int32())
		case 5:
			c.entries = d.int64()
		case 6:
			c.size = d.int64()
		case 9:
			c.data = d.int64()
		case 11:
			c.dictionary = d.int64()
		case 12:
			d.statistics(&c.statistics)
		}
	})
}

func (d *decoder) statistics(s *statistics) {
	d.structure(0, func(field int) {
		switch field {
		case 1:
			s.oldMax = d.bytes()
		case 2:
			s.oldMin = d.bytes()
		case 3:
			s.nulls.Set(d.int64())
		case 5:
			s.max = d.bytes()
		case 6:
			s.min = d.bytes()
		}
	})
}

// A pageHeader has what the three kinds of page say of themselves.
type pageHeader struct {
	kind         format.PageType
	size, packed int
	crc          thrift.Null[int32]
	entries      int
	encoding     format.Encoding // of the values

	repEncoding, defEncoding format.Encoding // in the first version of a data page
	repSize, defSize         int             // in the second, whose levels are never packed
	unpacked                 bool            // and whose values need not be
}

func (d *decoder) pageHeader() (h pageHeader) {
	described := false
	d.structure(1<<1|1<<2|1<<3, func(field int) {
		switch {
		case field == 1:
			h.kind = format.PageType(d.int32())
		case field == 2:
			h.size = int(d.int32())
		case field == 3:
			h.packed = int(d.int32())
		case field == 4:
			h.crc.Set(d.int32())
		case field == 5 && h.kind == format.DataPage:
			described = true
			d.dataHeader(&h, 1<<1|1<<2|1<<3|1<<4)
		case field == 7 && h.kind == format.DictionaryPage:
			described = true
			d.dataHeader(&h, 1<<1|1<<2)
		case field == 8 && h.kind == format.DataPageV2:
			described = true
			d.dataHeaderV2(&h)
		}
	})
	if !described && h.kind != format.IndexPage {
		d.fail(errThrift)
	}
	return h
}

// dataHeader also reads that of a dictionary, which has only the first two fields in common with it.
func (d *decoder) dataHeader(h *pageHeader, fields uint64) {
	d.structure(fields, func(field int) {
		switch {
		case fields>>uint(field)&1 == 0:
		case field == 1:
			h.entries = int(d.int32())
		case field == 2:
			h.encoding = format.Encoding(d.int32())
		case field == 3:
			h.defEncoding = format.Encoding(d.int32())
		case field == 4:
			h.repEncoding = format.Encoding(d.int32())
		}
	})
}

func (d *decoder) dataHeaderV2(h *pageHeader) {
	d.structure(1<<1|1<<4|1<<5|1<<6, func(field int) {
		switch field {
		case 1:
			h.entries = int(d.int32())
		case 4:
			h.encoding = format.Encoding(d.int32())
		case 5:
			h.defSize = int(d.int32())
		case 6:
			h.repSize = int(d.int32())
		case 7:
			h.unpacked = !d.bool()
		}
	})
}
