package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// Outgoing makes the files of a message from a file, a list of them, or null.
// Lists in a list are flattened, and nulls dropped. The namespace's own files go
// as bytes, and any other as its URL. A wrong value is a *plan.Error.
func (f *Files) Outgoing(ctx context.Context, namespace string, value json.RawMessage) ([]a2a.File, error) {
	if len(value) == 0 {
		return nil, nil
	}
	var decoded any
	if err := json.Unmarshal(value, &decoded); err != nil {
		return nil, plan.Errorf(plan.InvalidInput, "files is not JSON: %v", err)
	}
	out, err := gather(nil, decoded)
	if err != nil {
		return nil, err
	}
	var total int
	for i := range out {
		if err := f.load(ctx, namespace, &out[i]); err != nil {
			return nil, err
		}
		if total += len(out[i].Bytes); total > MaxBytes {
			return nil, plan.Errorf(plan.TooLarge, "the files of one call may have %d MiB in all; send them in several calls", MaxBytes>>20)
		}
	}
	return out, nil
}

func gather(found []a2a.File, value any) (_ []a2a.File, err error) {
	switch value := value.(type) {
	case nil:
		return found, nil
	case []any:
		for _, item := range value {
			if found, err = gather(found, item); err != nil {
				return nil, err
			}
		}
		return found, nil
	case map[string]any:
		address, _ := value["url"].(string)
		name, nameIsText := cmp.Or[any](value["name"], "").(string)
		kind, kindIsText := cmp.Or[any](value["media_type"], "").(string)
		if len(found) == maxFiles {
			return nil, plan.Errorf(plan.TooLarge, "one call may have %d files; send them in several calls", maxFiles)
		}
		if address != "" && nameIsText && kindIsText {
			return append(found, a2a.File{Name: name, MediaType: kind, URL: address}), nil
		}
	}
	return nil, plan.Errorf(plan.InvalidInput, "item %d of files is not a file, which is an object with a url, and maybe a name and a media_type, all text", len(found)+1)
}

// load puts the bytes in place of the URL of a file that the namespace has. An id is a digest of
// its file, so the path alone decides, and a file outlives a change of the public URL.
func (f *Files) load(ctx context.Context, namespace string, file *a2a.File) error {
	if base, id, ours := strings.Cut(file.URL, folder(namespace)); ours {
		stored, err := f.store.File(ctx, namespace, id)
		switch {
		case err == nil:
			*file = a2a.File{Name: cmp.Or(file.Name, stored.Name), MediaType: cmp.Or(file.MediaType, stored.MediaType), Bytes: stored.Bytes}
			return nil
		case !errors.Is(err, fault.NotFound):
			return err
		case base == f.publicURL || base == "":
			return plan.Errorf(plan.InvalidInput, "%v; upload it again", err)
		}
	}
	if u, err := url.Parse(file.URL); err != nil || !u.IsAbs() {
		return plan.Errorf(plan.InvalidInput, "%.200q is neither a full URL nor a file of namespace %q; upload the file, and pass what the upload answers", file.URL, namespace)
	}
	return nil
}

// Incoming makes values of a message's files. It stores those that came as
// bytes, and a repeat gives the same Refs. Too many are a *plan.Error.
func (f *Files) Incoming(ctx context.Context, o protocol.Origin, files []a2a.File) ([]Ref, error) {
	if len(files) > maxFiles {
		return nil, plan.Errorf(plan.TooLarge, "%d files came in one message, and the limit is %d", len(files), maxFiles)
	}
	var refs []Ref
	for _, file := range files {
		ref := Ref{Name: baseName(file.Name), MediaType: mediaType(file.MediaType), URL: file.URL}
		if file.URL == "" || len(file.Bytes) > 0 {
			var err error
			if ref, err = f.keep(ctx, o, File{Name: file.Name, MediaType: file.MediaType, Bytes: file.Bytes}); err != nil {
				return nil, err
			}
		}
		refs = append(refs, ref)
	}
	return refs, nil
}
