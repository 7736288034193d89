package fileschema_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fileschema"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/yamltree"
)

func TestSchemasTakeTheSamplesAndRefuseAnUnknownKey(t *testing.T) {
	for _, kind := range fileschema.Kinds {
		document, err := fileschema.Of(kind)
		require.NoError(t, err)
		text, err := json.Marshal(document)
		require.NoError(t, err)
		schema, err := plan.NewSchema(text)
		require.NoError(t, err)
		files, err := filepath.Glob("../../samples/*/*." + kind + ".yaml")
		require.NoError(t, err)
		require.NotEmpty(t, files, kind)
		for _, file := range files {
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			value := yamltree.Parse(source).Root.Value().(map[string]any)
			assert.Empty(t, schema.Validate(value), file)
			value["unheard_of"] = 1
			assert.NotEmpty(t, schema.Validate(value), file)
		}
	}
}
