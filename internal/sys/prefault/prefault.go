// Package prefault shortens a program's start, a third of which is page faults. Importing it has an idle core map the
// first pages of the heap in one system call, while the packages that come after it are initialised.
//
// A package is initialised once those that it imports have been, so this one must import next to nothing.
package prefault
