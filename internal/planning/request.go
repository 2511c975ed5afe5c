package planning

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// docSize bounds each file that a prompt quotes.
const docSize = 32 << 10

// Request is what one planning command asks for.
type Request struct {
	Level string // such as "stories"
	What  string // such as "the stories of mvp"
	Parts []Part // they can be done at the same time
	// Next returns the commands to offer afterwards, given the files as they are then.
	Next func(*Hierarchy) []string
}

// Part is one agent's share of a request.
type Part struct {
	ID, Title string
	Target    string // the file to write, or the folder of the files
	Revises   bool   // there is such work already, so it may need no change
	Brief     func(work.Prompt)

	faults func(files fs.FS, changed []string) []string
}

// Keeps reports whether a file is the part's to write.
func (p Part) Keeps(file string) bool {
	return isMarkdown(file) && (file == p.Target || path.Dir(file) == p.Target)
}

// Sample returns the path of a file that the part might write.
func (p Part) Sample() string {
	if isMarkdown(p.Target) {
		return p.Target
	}
	return p.Target + "/NAME.md"
}

// Faults says what is wrong with the files after the given ones have changed.
func (p Part) Faults(files fs.FS, changed []string) []string {
	for _, file := range changed {
		if info, err := fs.Lstat(files, file); err == nil && !info.Mode().IsRegular() {
			return []string{file + " must be an ordinary file, not a link"}
		}
	}
	return p.faults(files, changed)
}

// quote adds a file to a prompt, unless it is empty.
func quote(c work.Prompt, what, file, content string) {
	c.Add(fmt.Sprintf("%s (%s)", what, file), prompt.Fence(text.Head(content, docSize)))
}

const whatToWrite = "What to write"

// VisionRequest asks for the vision.
func (h *Hierarchy) VisionRequest() (Request, error) {
	part := oneFile("vision", VisionFile, h.Vision, func(work.Prompt) {})
	return Request{"vision", "the vision", []Part{part}, func(*Hierarchy) []string {
		return []string{"ralph plan roadmap"}
	}}, nil
}

// RoadmapRequest asks for the roadmap.
func (h *Hierarchy) RoadmapRequest() (Request, error) {
	if h.Vision == "" {
		return Request{}, missing("there is no vision at "+VisionFile, "ralph plan vision")
	}
	part := oneFile("roadmap", RoadmapFile, h.Roadmap, func(c work.Prompt) {
		quote(c, "The vision", VisionFile, h.Vision)
		var begun []string
		for _, m := range h.Milestones {
			if len(m.Stories) > 0 {
				begun = append(begun, "- "+m.Name)
			}
		}
		c.Add("Milestones that have stories, and so must keep their names", strings.Join(begun, "\n"))
	})
	next := func(h *Hierarchy) []string { return []string{h.Next()} }
	return Request{"roadmap", "the roadmap", []Part{part}, next}, nil
}

func oneFile(level, file, current string, above func(work.Prompt)) Part {
	return Part{
		ID: level, Title: "Write the " + level, Target: file, Revises: current != "",
		Brief: func(c work.Prompt) {
			above(c)
			quote(c, "The "+level+" as it stands, which you are revising", file, current)
			c.Add(whatToWrite, "Write the file "+file+", and no other.")
		},
		faults: func(files fs.FS, _ []string) []string {
			if readText(files, file) == "" {
				return []string{file + " is missing or empty"}
			}
			return nil
		},
	}
}

// StoriesRequest asks for a milestone's stories.
func (h *Hierarchy) StoriesRequest(milestone string) (Request, error) {
	if err := h.needRoadmap(); err != nil {
		return Request{}, err
	}
	m, err := h.Milestone(milestone)
	if err != nil {
		return Request{}, err
	}
	folder, first := m.folder(storyKind), h.firstFree(storyKind)
	part := Part{ID: "stories", Title: "Write the stories of " + m.Name, Target: folder, Revises: len(m.Stories) > 0}
	part.Brief = func(c work.Prompt) {
		quote(c, "The vision", VisionFile, h.Vision)
		quote(c, "The roadmap", RoadmapFile, h.Roadmap)
		c.Add("The stories that exist already", listOf(h.Stories()))
		c.Add(whatToWrite, fmt.Sprintf("Write the stories of the milestone %s, one file for each, in %s/. "+
			"Number new ones from %s upwards, so the first is %[2]s/%[3]s.md.",
			m.Name, folder, storyKind.id(first)), "Each must hold the line `Milestone: "+m.Name+"`.")
	}
	part.faults = func(files fs.FS, changed []string) []string {
		now := m.reread(files)
		faults := Read(files).fileFaults(storyKind, changed)
		if len(now.Stories) == 0 {
			faults = append(faults,
				fmt.Sprintf("there is no story in %s; write %[1]s/%s.md", folder, storyKind.id(first)))
		}
		for _, story := range now.Stories {
			if slices.Contains(changed, story.Path) && spelling(story.Text, m.Name) == "" {
				faults = append(faults,
					fmt.Sprintf("%s does not name its milestone; give it the line: Milestone: %s", story.Path, m.Name))
			}
		}
		for _, task := range now.TasksOf(nil) {
			if story := storyKind.namedIn(task.Text, m.Stories); story != nil {
				faults = append(faults,
					fmt.Sprintf("%s is gone, but %s is its task; put the story back", story.Path, task.ID))
			}
		}
		return faults
	}
	return Request{"stories", "the stories of " + m.Name, []Part{part}, func(*Hierarchy) []string {
		return []string{levelCommand("tasks", m.Name)}
	}}, nil
}

// reread returns the milestone as other files have it.
func (m *Milestone) reread(files fs.FS) *Milestone {
	now := &Milestone{Name: m.Name}
	now.read(files, m.dir)
	return now
}

// fileFaults finds the changed files that are empty, or lack an id of their own.
func (h *Hierarchy) fileFaults(k kind, changed []string) (faults []string) {
	docs := h.all(k)
	for _, file := range changed {
		i := slices.IndexFunc(docs, func(d *Doc) bool { return d.Path == file })
		if i < 0 {
			if readText(h.files, file) != "" && !strings.EqualFold(path.Base(file), "README.md") {
				faults = append(faults, fmt.Sprintf("%s has no id in its name; name a %s's file like %s.md",
					file, k.noun, k.id(h.firstFree(k))))
			}
			continue
		}
		if docs[i].Text == "" {
			faults = append(faults, file+" is empty")
		}
		sameID := func(d *Doc) bool { return d.number == docs[i].number && d.Path != file }
		if duplicate := slices.IndexFunc(docs, sameID); duplicate >= 0 {
			faults = append(faults,
				fmt.Sprintf("%s has the same id as %s; give it a free one", file, docs[duplicate].Path))
		}
	}
	return faults
}
