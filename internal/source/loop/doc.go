// Package loop is the source of the classic loop: the prompt in a file goes to a fresh agent again
// and again, and each round is checked and landed.
//
// If a round fails the checks, the next agent gets its work and the evidence. The loop fails once
// max_attempts in a row have landed nothing. The file that ends it is never committed.
package loop
