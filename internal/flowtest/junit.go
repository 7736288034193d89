package flowtest

import (
	"encoding/xml"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes reports as JUnit XML, with a suite for each file. A file that could not be run is one case in error.
func JUnit(reports []Report) ([]byte, error) {
	var all struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, r := range reports {
		suite := junitSuite{Name: r.File}
		if r.Error != "" {
			suite.Errors, suite.Cases = 1, []junitCase{{Name: r.File, Class: r.File, File: r.File, Error: problemOf(r.Error)}}
		}
		var milliseconds int64
		for _, t := range r.Tests {
			c := junitCase{Name: t.Name, Class: r.File, File: r.File, Line: t.Line, Time: float64(t.Took.Milliseconds()) / 1000}
			if len(t.Failures) > 0 {
				suite.Failures++
				c.Failure = problemOf(strings.Join(t.Failures, "\n"))
			}
			suite.Cases, milliseconds = append(suite.Cases, c), milliseconds+t.Took.Milliseconds()
		}
		suite.Tests, suite.Time = len(suite.Cases), float64(milliseconds)/1000
		all.Suites = append(all.Suites, suite)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func problemOf(text string) *junitProblem {
	first, _, _ := strings.Cut(text, "\n")
	return &junitProblem{Message: first, Text: text}
}
