package plan

import "testing"

func TestTickingChangesNoTasksIdentity(t *testing.T) {
	for _, sample := range samples {
		for _, opts := range []Options{{}, {BySection: true}} {
			if opts.BySection && sample.bySection == "" {
				continue
			}
			data := []byte(fixture(t, sample.format))
			tasks := parse(t, string(data), opts).Tasks
			for _, ticked := range tasks {
				var err error
				if data, err = Tick("plan", data, opts, ticked, Done); err != nil {
					t.Fatalf("%s: ticking %s: %v", sample.format, ticked.ID, err)
				}
				after := ReadVersion("plan", data, opts)
				if same := after.Find(ticked); same == nil || same.Mark == Open {
					t.Errorf("%s: %s is %+v after its tick", sample.format, ticked.ID, same)
				}
				for _, task := range tasks {
					if same := after.Find(task); same == nil || same.ID != task.ID {
						t.Errorf("%s: %s is %+v after %s is ticked", sample.format, task.ID, same, ticked.ID)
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
		p := mustParse(t, source)
		p.InheritMarks(ReadVersion("PLAN.md", []byte(built), Options{}))
		if got := shape(p); got != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}
