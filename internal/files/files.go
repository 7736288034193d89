// Package files keeps the bytes behind the language's `file` values, so that a
// run's history holds only references. It never fetches a URL.
package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"mime"
	"path"
	"strings"
	"unicode"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
)

const (
	// MaxBytes bounds an upload, and all the files of one call. In base64 it is the 64 MiB of an A2A message.
	MaxBytes = 48 << 20
	// maxFiles bounds the files of one call or one answer.
	maxFiles = 1000
	// longestLabel bounds a name or a media type, in characters.
	longestLabel = 255
)

// Ref is the language's `file`. Size is 0 for a file that is kept elsewhere.
type Ref struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Size      int64  `json:"size"`
	URL       string `json:"url"`
}

// File is a stored file.
type File struct {
	Name, MediaType string
	Bytes           []byte
}

// Store keeps files. An id that it has already keeps its file, and one that it lacks is a fault.NotFound.
type Store interface {
	PutFile(ctx context.Context, o protocol.Origin, id string, f File) error
	File(ctx context.Context, namespace, id string) (File, error)
}

// Files is safe for concurrent use.
type Files struct {
	store     Store
	publicURL string
}

// New makes Files whose URLs begin with publicURL. With none, they are paths on the server.
func New(store Store, publicURL string) *Files {
	return &Files{store: store, publicURL: strings.TrimRight(publicURL, "/")}
}

// Upload keeps a caller's file. The same file always gets the same Ref.
func (f *Files) Upload(ctx context.Context, o protocol.Origin, file File) (Ref, error) {
	if len(file.Bytes) > MaxBytes {
		return Ref{}, fault.TooLarge.Errorf("the file has %d bytes, and the limit is %d MiB", len(file.Bytes), MaxBytes>>20)
	}
	return f.keep(ctx, o, file)
}

// Get returns the file whose URL ends in id.
func (f *Files) Get(ctx context.Context, namespace, id string) (File, error) {
	return f.store.File(ctx, namespace, id)
}

func (f *Files) keep(ctx context.Context, o protocol.Origin, file File) (Ref, error) {
	file.Name = cmp.Or(baseName(file.Name), "file")
	file.MediaType = cmp.Or(mediaType(file.MediaType), mime.TypeByExtension(path.Ext(file.Name)), "application/octet-stream")
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q ", o.Namespace, file.Name, file.MediaType)
	digest.Write(file.Bytes)
	id := hex.EncodeToString(digest.Sum(nil))
	if err := f.store.PutFile(ctx, o, id, file); err != nil {
		return Ref{}, err
	}
	return Ref{Name: file.Name, MediaType: file.MediaType, Size: int64(len(file.Bytes)), URL: f.publicURL + folder(o.Namespace) + id}, nil
}

func folder(namespace string) string { return "/api/v1/namespaces/" + namespace + "/files/" }

// baseName makes a name safe to save a file under. Of a long one it keeps the end, which has the extension.
func baseName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	letters := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, name))
	if name = string(letters[max(0, len(letters)-longestLabel):]); strings.Trim(name, ". ") == "" {
		return ""
	}
	return name
}

// mediaType gives a form that is fit for a header, or "" for text that is no media type.
func mediaType(stated string) string {
	kind, parameters, err := mime.ParseMediaType(stated)
	if err != nil || !strings.Contains(kind, "/") || len(stated) > longestLabel {
		return ""
	}
	return mime.FormatMediaType(kind, parameters)
}
