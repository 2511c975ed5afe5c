package guard

// IsSecret reports whether a file looks like a secret, by its name or its contents.
func IsSecret(path, contents string) bool { return isSecret(File{Path: path, New: contents}) }
