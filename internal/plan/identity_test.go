package plan

import "testing"

func TestTickingChangesNoTasksIdentity(t *testing.T) {
	for _, name := range formats(t) {
		for _, opts := range []Options{{}, {BySection: true}} {
			data := []byte(fixture(t, name))
			tasks := parse(t, string(data), opts).Tasks
			for _, ticked := range tasks {
				var err error
				if data, err = Tick("plan", data, opts, ticked, Done); err != nil {
					t.Fatalf("%s: ticking %s: %v", name, ticked.ID, err)
				}
				after := ReadVersion("plan", data, opts)
				if same := after.Find(ticked); same == nil || same.Mark == Open {
					t.Errorf("%s: %s is %+v after its tick", name, ticked.ID, same)
				}
				for _, task := range tasks {
					if same := after.Find(task); same == nil || same.ID != task.ID {
						t.Errorf("%s: %s is %+v after %s is ticked", name, task.ID, same, ticked.ID)
					}
				}
			}
		}
	}
}

func TestMarksAreInheritedByWhatATaskSays(t *testing.T) {
	const built = "- [x] T1: Add login\n- [x] T2: Write the tests\n"
	for source, want := range map[string]string{
		"- [ ] T1: Add login\n- [ ] T2: Write the tests\n":                          "T1:done T2:done<T1",
		"- [ ] T1: Add search\n- [ ] T2: Add login\n":                               "T1 T2:done<T1",
		"- [ ] T1: Add login\n  With OAuth.\n":                                      "T1",
		"- [ ] T1: Add search\n- [ ] T2: Write the tests\n":                         "T1 T2<T1",
		"- [ ] T1: Add login\n- [ ] T2: Write the tests\n- [ ] T3: Write the tests": "T1:done T2:done<T1 T3<T2",
	} {
		p := parse(t, source, Options{})
		p.InheritMarks(ReadVersion("PLAN.md", []byte(built), Options{}))
		if got := shape(p); got != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}
