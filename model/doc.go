// Package model holds an account's topology, the findings about it and the operations on it, as
// plain data. It does no I/O. Values reachable from a published Snapshot are never modified.
//
// Whatever is read on its own is wrapped in [Data], which says why it is missing. Inside a resource,
// a zero port and an empty enumeration mean "not known", and a reference that a file does not settle
// is an [UnresolvedID].
//
// The JSON names in this package are the snapshot file format.
package model
