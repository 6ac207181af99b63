package extsort

import "io"

// Drain gives back the sorted records, a batch at a time. As in record.Each, the functions from newWorker make
// a Result of each batch in parallel, and commit sees the results in order. No batch is empty.
func Drain[Result any](s *Sorter, newWorker func() func(*Records, *Result) error, commit func(*Result) error) error {
	runs, err := s.finalRuns()
	if err != nil {
		return err
	}
	return merge(s, runs, newWorker, commit)
}

// Each calls visit for every record in order, one call at a time. The slices are valid only during the call.
func (s *Sorter) Each(visit func(key, value []byte) error) error {
	copyOut := func(records *Records, sorted *[]byte) error {
		*sorted = records.appendAll(recycle(*sorted))
		return nil
	}
	return Drain(s, func() func(*Records, *[]byte) error { return copyOut }, func(sorted *[]byte) error {
		for data, at := *sorted, 0; at < len(data); {
			key, value, end := split(data, at)
			if err := visit(key, value); err != nil {
				return err
			}
			at = end
		}
		return nil
	})
}

// WriteValues writes the values to w in the order of their keys, end to end.
func (s *Sorter) WriteValues(w io.Writer) error {
	join := func(records *Records, values *[]byte) error {
		*values = records.AppendValues(recycle(*values))
		return nil
	}
	return Drain(s, func() func(*Records, *[]byte) error { return join }, func(values *[]byte) error {
		_, err := w.Write(*values)
		return err
	})
}
