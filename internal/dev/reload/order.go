package reload

import (
	"strings"

	"github.com/reachflow/reachflow/internal/cli"
	"github.com/reachflow/reachflow/internal/yamltree"
)

// outline is what a flow's file says of its name and subflows, whether or not it is right.
type outline struct {
	path     string
	subflows []string
}

// subflowsFirst orders files so that each comes after those that it may call.
func subflowsFirst(paths []string) (ordered []outline) {
	byName, all := map[string]*outline{}, make([]*outline, len(paths))
	for i, path := range paths {
		all[i] = &outline{path: path}
		source, _ := cli.ReadFlow(path) // the submit reports a file that cannot be read
		if root := yamltree.Parse(source).Root; root != nil {
			gatherSubflows(root, &all[i].subflows)
			if name := root.Get("name"); name != nil {
				byName[name.Text] = all[i]
			}
		}
	}
	seen := map[*outline]bool{nil: true}
	var visit func(*outline)
	visit = func(o *outline) {
		if !seen[o] {
			seen[o] = true
			for _, name := range o.subflows {
				visit(byName[name])
			}
			ordered = append(ordered, *o)
		}
	}
	for _, o := range all {
		visit(o)
	}
	return ordered
}

// gatherSubflows may take a field of data for a step, which costs only a needless submit.
func gatherSubflows(root *yamltree.Node, names *[]string) {
	root.Walk(func(n *yamltree.Node) {
		if flow := n.Get("flow"); flow != nil {
			name, _, _ := strings.Cut(flow.Text, "@")
			*names = append(*names, name)
		}
	})
}
