// Package secret knows what looks like a secret, and keeps that from being pushed. Package mask
// takes secrets out of text.
//
// A secret is a private key, a masked value that is no plain word or setting, a new file named like
// a store of keys, or a token that the rules of gitleaks know. The rules that go only by a name or
// a place, such as generic-api-key, are left out.
//
// A value or a token counts in the name of a file or folder, and in a link's target, as it does in a
// file. Findings, doubts and pushed notes give such a name as Hide has it. The journal and a diff keep it.
//
// A secret that the repository already had holds nothing, so a task can edit a file with a test key
// in it. Unlanded work is pushed without the changes to a file that has a new one, even with the
// guard off.
package secret
