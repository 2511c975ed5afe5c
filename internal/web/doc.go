// Package web is the dashboard in a browser: an HTTP face on status and control, and the page that
// draws it. It is the only package that opens a TCP socket.
//
// Whoever has the token can run commands as the user. So the API takes it only as a bearer, Host
// and Origin are checked, and the content policy allows no inline script or style, no framing and
// no string as markup. The page moves the token from the address bar to the browser's storage only
// once it has worked, so that a stale link locks out no other tab.
//
// The page polls for changes and holds no stream open, since a browser has only six connections to
// a host. It is part of the binary and needs no network. It uses CSS nesting and light-dark().
//
// "Since you last read" also shows what others have landed in the same files meanwhile.
package web
