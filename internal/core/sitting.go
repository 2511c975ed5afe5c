package core

// Discard forgets an item's work, which a person has taken or turned down. The
// work stays under its ref, and the conversation goes on.
type Discard struct {
	On
	Remark string `json:"remark,omitempty"` // tells later turns what became of it
}

func (e Discard) refusal(s *State) error { return s.idle(e.Task) }

func (e Discard) apply(s *State) {
	it := s.Items[e.Task]
	it.Work, it.Worked, it.Failure, it.Question, it.Message = nil, false, nil, "", e.Remark
	it.heard()
}

// Forget makes an item's next turn the start of a new conversation.
type Forget struct{ On }

func (e Forget) refusal(s *State) error { return s.idle(e.Task) }

func (e Forget) apply(s *State) {
	it := s.Items[e.Task]
	if it.Remarks, it.Message, it.Question = nil, "", ""; it.Turn != nil {
		it.Turn.Session, it.Turn.Text = "", ""
	}
}

// Said changes nothing. It keeps a line of a dialogue, for replay.
type Said struct {
	Prompt string `json:"prompt,omitempty"` // what ralph asked, if a person answered
	Text   string `json:"text"`
}

func (Said) refusal(*State) error { return nil }
func (Said) apply(*State)         {}
