package plan

// Templates lists the step's own templates, without those of the steps inside it.
func (s *Step) Templates() []Template {
	all := []Template{s.If, s.Expect, s.Set, s.Wait, s.Event}
	for _, c := range s.Switch {
		all = append(all, c.When)
	}
	if c := s.Call; c != nil {
		all = append(all, c.Skill, c.With, c.Text, c.Files, c.Agent, c.Tags)
	}
	switch {
	case s.Foreach != nil:
		all = append(all, s.Foreach.List)
	case s.Loop != nil:
		all = append(all, s.Loop.Until)
	case s.Flow != nil:
		all = append(all, s.Flow.With)
	case s.Plan != nil:
		all = append(all, s.Plan.Tasks)
	case s.Ask != nil:
		all = append(all, s.Ask.Question, s.Ask.With)
	case s.Fail != nil:
		all = append(all, s.Fail.Message, s.Fail.Code)
	}
	return all
}

// Reads lists all that steps, and the steps inside them, can read, as Template.Reads does.
func Reads(steps []*Step) (reads [][]string) {
	Walk(steps, func(s *Step) bool {
		for _, t := range s.Templates() {
			if !t.IsZero() {
				reads = append(reads, t.Reads()...)
			}
		}
		return true
	})
	return reads
}
