package planning

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"ralph/internal/work"
)

// idsForAStory is the size of the range of task ids that each story gets, so
// that agents who cannot see each other's work never choose the same one.
const idsForAStory = 10

// StoryTasksRequest asks for one story's tasks.
func (h *Hierarchy) StoryTasksRequest(id string) (Request, error) {
	story, err := h.find(storyKind, id)
	if err != nil {
		return Request{}, err
	}
	return h.tasksRequest(story.ID, story.Milestone, []*Doc{story}), nil
}

// MilestoneTasksRequest asks for tasks for each of a milestone's stories that has
// none, which also carries on after a failure. If all have some, it asks for a
// review of each story's.
func (h *Hierarchy) MilestoneTasksRequest(milestone string) (Request, error) {
	m, err := h.Milestone(milestone)
	if err != nil {
		return Request{}, err
	}
	if len(m.Stories) == 0 {
		return Request{}, missing(fmt.Sprintf("%s has no stories in %s", m.Name, m.folder(storyKind)),
			levelCommand("stories", m.Name))
	}
	for _, story := range m.Stories { // each id names a turn, so none may be used twice
		if _, err := h.find(storyKind, m.Name+"/"+story.ID); err != nil {
			return Request{}, err
		}
	}
	stories := m.uncovered()
	if len(stories) == 0 {
		stories = m.Stories
	}
	return h.tasksRequest(m.Name, m, stories), nil
}

func (h *Hierarchy) tasksRequest(of string, m *Milestone, stories []*Doc) Request {
	request := Request{Level: "tasks", What: "the tasks of " + of}
	for i, story := range stories {
		first := h.firstFree(taskKind) + i*idsForAStory
		request.Parts = append(request.Parts, Part{
			ID: story.ID, Title: "Write the tasks of " + story.String(), Target: m.folder(taskKind),
			Revises: len(m.TasksOf(story)) > 0,
			Brief:   func(c work.Prompt) { h.briefTasks(c, story, first) },
			faults:  func(files fs.FS, changed []string) []string { return h.taskFaults(files, changed, story, first) },
		})
	}
	request.Next = func(h *Hierarchy) []string {
		now := m.reread(h.files)
		next := []string{cmp.Or(now.nextToSplit(), now.Build())}
		if len(now.uncovered()) > 0 {
			next = append(next, levelCommand("tasks", m.Name))
		}
		return next
	}
	return request
}

func (h *Hierarchy) briefTasks(c work.Prompt, story *Doc, first int) {
	m := story.Milestone
	quote(c, "The vision", VisionFile, h.Vision)
	quote(c, "The roadmap", RoadmapFile, h.Roadmap)
	quote(c, "Your story", story.Path, story.Text)
	c.Add("The other stories of "+m.Name+", which are not yours", listOf(m.Stories, story))
	c.Add("The tasks that exist already", listOf(m.Tasks))
	c.Add(whatToWrite, fmt.Sprintf("Write the tasks of the story %s, one file for each, in %s/. "+
		"The ids for new ones are %s to %s: take them in order, so the first is %[2]s/%[3]s.md.",
		story.ID, m.folder(taskKind), taskKind.id(first), taskKind.id(first+idsForAStory-1)),
		"Each must hold the line `Story: "+story.ID+"`.")
}

func (h *Hierarchy) taskFaults(files fs.FS, changed []string, story *Doc, first int) []string {
	now := story.Milestone.reread(files)
	faults := Read(files).fileFaults(taskKind, changed)
	isOurs := func(task *Doc) bool { return task.Story != nil && task.Story.ID == story.ID }

	// By now the checkout also has the tasks of the stories that finished first.
	for _, task := range story.Milestone.reread(h.files).Tasks {
		if slices.Contains(changed, task.Path) && task.Story != nil && !isOurs(task) &&
			task.Text != readText(files, task.Path) {
			faults = append(faults, fmt.Sprintf("%s is a task of %s; put it back as it was, and number yours from %s",
				task.Path, task.Story.ID, taskKind.id(first)))
		}
	}
	for _, task := range now.Tasks {
		if slices.Contains(changed, task.Path) && !isOurs(task) {
			wrong := "no story"
			named := append(numbers(storyKind.label, task.Text), numbers(storyKind.mention, task.Text)...)
			if task.Story != nil {
				wrong = "another story, " + task.Story.ID
			} else if named != nil {
				wrong = fmt.Sprintf("%s, which is not a story of %s", storyKind.id(named[0]), now.Name)
			}
			faults = append(faults, fmt.Sprintf("%s names %s; give it the line: Story: %s", task.Path, wrong, story.ID))
		}
	}
	if faults == nil && !slices.ContainsFunc(now.Tasks, isOurs) {
		faults = append(faults,
			fmt.Sprintf("%s has no task; write %s/%s.md", story.ID, now.folder(taskKind), taskKind.id(first)))
	}
	return faults
}
