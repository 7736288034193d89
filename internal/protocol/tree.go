package protocol

// Tree is a JSON value put together from parts, any of which may be a handle.
// The zero Tree is null.
type Tree struct {
	Shape Shape `json:"shape,omitempty"`
	// Value is the whole of a Leaf.
	Value Value `json:"value,omitzero"`
	// Keys name the Parts of an Object.
	Keys  []string `json:"keys,omitempty"`
	Parts []Tree   `json:"parts,omitempty"`
}

// Shape says how a Tree is put together.
type Shape string

// The shapes.
const (
	Leaf   Shape = ""
	Object Shape = "object"
	List   Shape = "list"
	// Joined is one list of the items of its parts, which are lists.
	Joined Shape = "joined"
)

// Put adds a field to an Object.
func (t *Tree) Put(key string, part Tree) {
	t.Keys, t.Parts = append(t.Keys, key), append(t.Parts, part)
}

// Size is about the length of the tree's JSON.
func (t Tree) Size() int {
	size := t.Value.Size() + 2
	for _, key := range t.Keys {
		size += len(key) + 3
	}
	for _, part := range t.Parts {
		size += part.Size()
	}
	return size
}

// Decode builds the value, reading each leaf that is present through decode.
func (t Tree) Decode(decode func(Value) (any, error)) (any, error) {
	if t.Shape == Leaf {
		if t.Value.IsZero() {
			return nil, nil
		}
		return decode(t.Value)
	}
	parts := make([]any, len(t.Parts))
	for i, part := range t.Parts {
		var err error
		if parts[i], err = part.Decode(decode); err != nil {
			return nil, err
		}
	}
	if t.Shape == List {
		return parts, nil
	}
	if t.Shape == Joined {
		joined := []any{}
		for _, part := range parts {
			items, _ := part.([]any)
			joined = append(joined, items...)
		}
		return joined, nil
	}
	object := make(map[string]any, len(parts))
	for i, key := range t.Keys {
		object[key] = parts[i]
	}
	return object, nil
}
