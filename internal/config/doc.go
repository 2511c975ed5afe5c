// Package config reads ralph's settings from files, the environment and flags. The table in keys.go
// drives all three, and the reference and the JSON Schema too.
//
// An unknown key or a bad value is an error that names its line, variable or flag.
//
// The repository's file comes with a clone, so it may tighten the user's limits but not loosen
// them. A key that could loosen one needs a case in trust.go, and a mention in the help of "ralph
// trust".
package config
