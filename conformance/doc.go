// Package conformance holds the flow language's behaviour as data, and has no API.
//
// Each file in testdata covers one subject of the language reference. It is a
// series of YAML documents, each a flow test file as docs/testing.md describes.
// Beside them, a property test compares the interpreter with a reference model
// on generated flows; -rapid.seed and -rapid.checks choose other and more flows.
package conformance
