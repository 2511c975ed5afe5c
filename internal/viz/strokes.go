package viz

import "strings"

// strokes is one line of the drawing.
type strokes []rune

func (s strokes) String() string { return strings.TrimRight(string(s), " ") }

// joint is the sides by which lines leave a cell.
type joint struct{ up, down, left, right bool }

var joints = map[joint]rune{
	{up: true, right: true}:                         '╰',
	{up: true, left: true}:                          '╯',
	{up: true, left: true, right: true}:             '┴',
	{down: true, right: true}:                       '╭',
	{down: true, left: true}:                        '╮',
	{up: true, down: true, right: true}:             '├',
	{up: true, down: true, left: true}:              '┤',
	{up: true, down: true, left: true, right: true}: '┼',
}

// connect runs a line from one lane, which goes up or down or both, as far as
// another. It passes behind the lanes between. Calls must go from left to right.
func (s strokes) connect(from, to int, up, down bool) {
	if from == to {
		return
	}
	for x := 2*min(from, to) + 1; x < 2*max(from, to); x++ {
		switch s[x] {
		case ' ':
			s[x] = '─'
		case '╯': // an earlier joint that the line now passes through
			s[x] = '┴'
		case '┤':
			s[x] = '┼'
		}
	}
	x := 2 * from
	s[x] = joints[joint{up, down, from > to || x > 0 && s[x-1] == '─', from < to}]
}
