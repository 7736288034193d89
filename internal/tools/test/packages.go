package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const temporalServer = "go.temporal.io/server/temporal"

// listed is a package as `go list -test` prints it. For a package p with
// tests, the list also has the test binary, p.test.
type listed struct {
	ImportPath string
	ForTest    string
	Match      []string
	Deps       []string
}

// splitByServer sets apart, as heavy, the packages whose tests link the Temporal
// server: the race detector would compile all of it a second time.
func splitByServer(patterns []string) (light, heavy []string, err error) {
	cmd := exec.Command("go", append([]string{"list", "-e", "-test", "-json=ImportPath,ForTest,Match,Deps"}, patterns...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, nil, err
	}
	var all []listed
	for list := json.NewDecoder(bytes.NewReader(out)); list.More(); {
		var p listed
		if err := list.Decode(&p); err != nil {
			return nil, nil, err
		}
		all = append(all, p)
	}
	light, heavy = split(all)
	if len(light)+len(heavy) == 0 {
		return nil, nil, fmt.Errorf("no package matches %s", strings.Join(patterns, " "))
	}
	return light, heavy, nil
}

func split(all []listed) (light, heavy []string) {
	links := map[string]bool{}
	for _, p := range all {
		links[p.ImportPath] = slices.Contains(p.Deps, temporalServer)
	}
	for _, p := range all {
		switch {
		case p.ForTest != "" || len(p.Match) == 0:
			// A part of a test binary, not a package that was asked for.
		case links[p.ImportPath] || links[p.ImportPath+".test"] || buildsBinaries(p.ImportPath):
			heavy = append(heavy, p.ImportPath)
		default:
			light = append(light, p.ImportPath)
		}
	}
	return light, heavy
}

// buildsBinaries is true of the end-to-end tests, which link the server without importing it.
func buildsBinaries(importPath string) bool {
	return strings.Contains(importPath+"/", "/e2e/")
}
