package agg

import (
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/problem"
)

// A Mode says what results are given.
type Mode int

// The modes. All but Reduce need Runs.
const (
	Reduce  Mode = iota // those of each group, after its key
	EachRow             // for every row, those of its whole group
	Running             // for every row, those of its group so far
)

// A Half is one of two plans that do the work of one, with partial results between them that no user sees.
type Half int

// The halves.
const (
	Whole Half = iota
	// FirstHalf is a Combiner whose key may be anywhere. Its partial results number the fields in the order in which
	// they are first read, as if they followed the key.
	FirstHalf
	SecondHalf // every row is a key and such a partial result
)

// Config says what rows hold and what to make of them.
type Config struct {
	Aggregates []Aggregate
	Key        []Fields // at least one
	NumberKeys []int    // the fields of the key that must be numbers, or missing
	// Times has the times in UTC among the fields of keys sort by their value: see datatype.SwapZones.
	Times    bool
	Total    bool // all rows are one group, which has no key
	Combiner bool // give one partial result in place of the results
	Half     Half
	Mode     Mode
	Window   int // if above 0, Running looks back over so many rows, the current one included
	Pieces   int // how many columns a window's Payload has
	// Positions has a Table follow where each row stood in the input: see Table.Seek. It can then give first, last
	// and list. Each group gets one more result: 8 bytes that sort as the position of its first row.
	Positions bool

	Sep       byte // parts the fields of the input, so that a partial result must avoid it
	AnyBytes  bool // a field may hold Sep or a line end
	Typed     bool // keys and picked values keep their batch.Type
	Fills     bool // a field that a row lacks is no fault
	Partials  bool // a row's last field may be a partial result
	SkipBlank bool // a row whose fields are all empty is no row
	Width     int  // how many columns a header names, or 0

	Missing      []string // texts that stand for no value, as an empty field does
	DecimalComma bool
	Round        *int   // decimals to give; nil for the shortest exact form
	Join         string // between the values of set and list
	Approx       bool   // estimate distinct and quantiles with sketches

	NewEncoder func() Encoder // called once for each goroutine that has results
	// NewOrderedEncoder serves in its place where a TableSet has the groups in the order ByPosition. They then have no position.
	NewOrderedEncoder func() Encoder
	Workers           int           // how many may encode the results of a window
	GroupLimit        int64         // the memory that one group may have
	Spill             spill.Options // for a group that needs more
}

// Plan is a Config made ready for work. It never changes, so goroutines may share it.
type Plan struct {
	Config
	keyShape
	lastField  int // the last that an aggregate names
	point      byte
	columns    []column
	parts      []partSpec
	stored     int    // how many of them a partial result holds: all but the types of the key, and the position
	cells      []int  // the parts that are totals, each of which has a word in a row
	lanes      []lane // one for each cell
	picks      int    // how many parts keep one text
	distincts  []int  // the parts that keep different texts
	plainParts []int  // see planPlain
	typeCells  []int  // for each field of the key, if it keeps its type
	outputs    []output
	neighbours []neighbourOutput
	given      []output // the columns of results: the other outputs or a partial result, and perhaps the position

	givesPosition bool
	missingNumber bool   // some text in Missing looks like a number
	signature     string // how a partial result names the aggregates
	subtotalsHead []byte // all that comes before its first part, where none of it is escaped
	plainTotal    bool   // a partial result is given as a plain number
	hasDistinct   bool   // some part keeps different texts
	hasSketch     bool
	holdsValues   bool // a group's memory grows with its rows
	hasPlainRows  bool
	onlyCells     bool // all parts are totals
}

// column is a field that some aggregate reads.
type column struct {
	field    int    // 0 for the row's position
	implicit bool   // no field was named, so this must be the row's last
	user     string // the aggregate to name in messages
	numeric  bool
	isKey    bool
	isType   bool // its values are the ranks of the field's types
	// partner, if not 0, is the distance to the other column of a pair. A row that misses either value misses both.
	partner int

	numberParts, textParts []int
	hashed                 bool // a part takes the hashes of its texts
}

type partSpec struct {
	kind       partKind
	column     int
	positioned bool // each value starts with its row's position

	cell   int  // the part's index in Plan.cells or Plan.distincts, or among the picks
	spills bool // what does not fit in memory can go to disk
}

// output is an aggregate with its parts found.
type output struct {
	method
	parts      []int
	cells      [2]int // those of its first parts
	fields     []int  // none for a count of rows
	format     decimal.Format
	share      *decimal.Number
	smallShare decimal.Small // the same, or None
	sketch     bool
	typed      bool // the result ends in its batch.Type
}

// NewPlan checks c and returns its Plan.
func NewPlan(c Config) (*Plan, error) {
	p := &Plan{Config: c, keyShape: newKeyShape(&c), point: '.'}
	if c.DecimalComma {
		p.point = ','
	}
	p.Times = c.Times && (p.SortsByField() || !strings.ContainsRune(":.0123456789"+string(rune(datatype.LowZone)), rune(c.Sep)))
	for _, missing := range c.Missing {
		_, err := decimal.Parse([]byte(missing), p.point, decimal.MaxDigits)
		p.missingNumber = p.missingNumber || err == nil
	}
	for _, a := range c.Aggregates {
		if err := p.addOutput(a); err != nil {
			return nil, err
		}
	}
	p.signature, p.stored, p.given = p.sign(), len(p.parts), slices.DeleteFunc(slices.Clone(p.outputs), func(o output) bool { return o.relation != unrelated })
	if len(p.parts) == 0 {
		p.Window = 0 // neighbours ignore it
	}
	p.subtotalsHead = []byte(partialPrefix + p.signature + ";")
	p.hasDistinct, p.hasSketch = p.has(distinctTexts), p.has(roundedNumbers, hashedTexts)
	p.holdsValues = p.has(allNumbers, distinctTexts, countedTexts, allTexts)
	p.onlyCells = len(p.cells) == len(p.parts)
	if c.Combiner {
		if err := p.planPartials(); err != nil {
			return nil, err
		}
	}
	for _, field := range c.NumberKeys {
		p.columns = append(p.columns, column{field: field, user: "key", numeric: true, isKey: true})
	}
	if c.Typed && c.Mode == Reduce && !c.Total && p.keyEnd != ToEnd {
		for _, field := range p.keyFields {
			p.columns = append(p.columns, column{field: field, user: "key", isType: true})
			p.typeCells = append(p.typeCells, len(p.cells))
			p.addPart(maximum, len(p.columns)-1)
		}
	}
	if c.Positions {
		p.columns = append(p.columns, column{})
		o := output{method: method{result: (*group).appendPosition}}
		p.addPart(minimum, len(p.columns)-1)
		p.given, p.givesPosition = append(p.given, o), true
	}
	p.planPlain()
	return p, nil
}

// ordered returns the plan for results that come in the order of their positions.
func (p *Plan) ordered() *Plan {
	q := *p
	q.given, q.givesPosition, q.NewEncoder = p.given[:len(p.given)-1], false, p.NewOrderedEncoder
	return &q
}

func (p *Plan) addOutput(a Aggregate) error {
	m, sketch := sketches[a.family()]
	switch sketch = sketch && p.Approx; {
	case a.Name == "count" && a.Field != "":
		m = countValues
	case !sketch:
		m = methods[a.family()]
	}
	o := output{method: m, format: decimal.Format{Point: p.point, Places: decimal.Shortest}, sketch: sketch}
	o.share, o.smallShare = a.share()
	if p.Round != nil && !p.Combiner && !m.whole {
		o.format.Places = *p.Round
	}
	at := 0
	if !slices.Contains(m.parts, rowCount) {
		var err error
		if o.fields, err = p.fieldsOf(a); err != nil {
			return err
		}
		at = p.addColumns(a, o.fields, slices.ContainsFunc(m.parts, partKind.readsNumber))
	}
	if m.relation != unrelated {
		p.neighbours = append(p.neighbours, neighbourOutput{m.relation, at})
	}
	for _, kind := range m.parts {
		o.parts = append(o.parts, p.addPart(kind, at))
	}
	for _, kind := range m.partner {
		o.parts = append(o.parts, p.addPart(kind, at+1))
	}
	if a.IsList() {
		p.parts[o.parts[0]].spills = false // its values make one result
	}
	for i, part := range o.parts[:min(len(o.parts), len(o.cells))] {
		o.cells[i] = p.parts[part].cell
	}
	o.typed = m.text && p.keepsType(m.parts[0])
	p.outputs = append(p.outputs, o)
	return nil
}

// keepsType reports whether the values of a part end in their batch.Type.
func (p *Plan) keepsType(kind partKind) bool {
	return p.Typed && (kind.isPick() || kind == countedTexts)
}

func (p *Plan) fieldsOf(a Aggregate) (fields []int, err error) {
	switch {
	case a.Field == "" && p.keyEnd == ToEnd:
		return nil, problem.Usagef("no field follows a key that runs to the end of the line: name one, as in %s:1", a.Name)
	case a.Field == "":
		return []int{p.keyEnd + 1}, nil
	}
	for number := range strings.SplitSeq(a.Field, ":") {
		field, err := strconv.Atoi(number)
		if err != nil || field < 1 || field >= ToEnd {
			return nil, problem.Usagef("%s: no such field; they count from 1", a)
		}
		fields = append(fields, field)
	}
	if len(fields) != 1+int(bit(a.Relates())) {
		return nil, problem.Usagef("%s has the wrong number of fields", a)
	}
	return fields, nil
}

// addColumns returns the index of the column for a field, or of the first of a pair.
func (p *Plan) addColumns(a Aggregate, fields []int, numeric bool) int {
	p.lastField = max(p.lastField, slices.Max(fields))
	if len(fields) == 2 {
		p.columns = append(p.columns,
			column{field: fields[0], user: a.Name, numeric: true, partner: 1}, column{field: fields[1], user: a.Name, numeric: true, partner: -1})
		return len(p.columns) - 2
	}
	at := slices.IndexFunc(p.columns, func(c column) bool { return c.field == fields[0] && c.partner == 0 })
	if at < 0 {
		at, p.columns = len(p.columns), append(p.columns, column{field: fields[0], user: a.Name})
	}
	c := &p.columns[at]
	if !c.numeric && (numeric || p.isRelated(fields[0])) {
		c.numeric, c.user = true, a.Name
	}
	c.implicit = c.implicit || a.Field == ""
	return at
}

// isRelated reports whether an aggregate of two fields reads this one, which makes it a column of numbers for all.
func (p *Plan) isRelated(field int) bool {
	return slices.ContainsFunc(p.Aggregates, func(a Aggregate) bool {
		return a.Relates() && slices.Contains(strings.Split(a.Field, ":"), strconv.Itoa(field))
	})
}

func (p *Plan) addPart(kind partKind, column int) int {
	spec := partSpec{kind: kind, column: column, positioned: p.Positions && kind.needsOrder()}
	switch { // after their positions, the first value is the least, and the last the greatest
	case spec.positioned && kind == firstText:
		spec.kind = leastText
	case spec.positioned && kind == lastText:
		spec.kind = greatestText
	}
	at := slices.IndexFunc(p.parts, func(s partSpec) bool {
		return s.kind == spec.kind && s.column == column && s.positioned == spec.positioned
	})
	if at >= 0 {
		return at
	}
	at, spec.spills = len(p.parts), kind == allNumbers || kind == distinctTexts || kind == countedTexts || kind.isPick()
	switch {
	case kind.isTotal():
		spec.cell, p.cells, p.lanes = len(p.cells), append(p.cells, at), append(p.lanes, kind.lane())
	case kind.isPick():
		spec.cell = p.picks
		p.picks++
	case kind == distinctTexts:
		spec.cell, p.distincts = len(p.distincts), append(p.distincts, at)
	}
	switch {
	case kind == hashedTexts:
		p.columns[column].hashed = true
	case kind.isText():
		p.columns[column].textParts = append(p.columns[column].textParts, at)
	case kind != rowCount:
		p.columns[column].numberParts = append(p.columns[column].numberParts, at)
	}
	p.parts = append(p.parts, spec)
	return at
}

// planPartials checks that the output of a combiner can be read back, and chooses its form.
func (p *Plan) planPartials() error {
	if at := slices.IndexFunc(p.Aggregates, Aggregate.NeedsOrder); at >= 0 {
		return problem.Usagef("%s depends on the order of the input, so it cannot be combined", p.Aggregates[at].Name)
	}
	if p.Half == FirstHalf {
		p.given = []output{{method: method{result: (*group).appendPartial}}}
		return nil
	}
	if p.Key[0].First != 1 || !p.adjacent || p.keyEnd == ToEnd {
		return problem.Usagef("a combiner's key must be fields 1 to K, as in -k1,2")
	}
	if !canEscape(p.Sep) {
		return problem.Usagef("partial results cannot avoid the separator %s", problem.Quote([]byte{p.Sep}))
	}
	next := p.keyEnd + 1
	if p.Total {
		next = 1
	}
	kind := p.parts[0].kind
	// Under a header with further columns, a row that ended in a plain number would be short, and so bad.
	p.plainTotal = len(p.outputs) == 1 && len(p.parts) == 1 && kind.isTotal() && !kind.isCount() && p.Width <= next &&
		(p.columns[0].implicit || p.columns[0].field == next)
	partial := output{method: method{result: (*group).appendPartial}, format: p.outputs[0].format}
	if p.plainTotal && !p.missingNumber && p.Sep != '-' && p.Sep != p.point { // so no number can be misread
		partial.quick = totalsOf
	}
	p.given = []output{partial}
	return nil
}

// LastField returns the last field that a row needs to have, or ToEnd if all of a row's fields are counted.
func (p *Plan) LastField() int {
	if p.Total && slices.ContainsFunc(p.columns, func(c column) bool { return c.implicit }) {
		return ToEnd
	}
	return max(p.lastField, p.keyNeeds)
}

// HasDistinct reports whether some aggregate keeps different values.
func (p *Plan) HasDistinct() bool { return p.hasDistinct }

// HoldsValues reports whether a group's memory grows with its rows.
func (p *Plan) HoldsValues() bool { return p.holdsValues }

// IsPlainTotal reports whether a partial result is, as a rule, a plain number.
func (p *Plan) IsPlainTotal() bool { return p.plainTotal }

func (p *Plan) has(kinds ...partKind) bool {
	return slices.ContainsFunc(p.parts, func(s partSpec) bool { return slices.Contains(kinds, s.kind) })
}

func (p *Plan) isMissing(text []byte) bool {
	for _, missing := range p.Missing {
		if string(text) == missing || string(decimal.TrimBlanks(text)) == missing {
			return true
		}
	}
	return false
}
