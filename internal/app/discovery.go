package app

import (
	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/internal/discovery"
	"github.com/reachflow/reachflow/internal/textsearch"
)

// AddEmbeddingsFlags gives cmd the flags that fill in a Config's Embeddings.
func AddEmbeddingsFlags(cmd *cobra.Command, e *textsearch.Endpoint) {
	flags := cmd.Flags()
	flags.StringVar(&e.URL, "embeddings-url", "", "the `URL` of an OpenAI-compatible API, such as http://127.0.0.1:11434/v1, to search by meaning too")
	flags.StringVar(&e.Model, "embeddings-model", "", "the `MODEL` to ask --embeddings-url for")
	flags.StringVar(&e.Key, "embeddings-key", "", "the API `KEY` for --embeddings-url; prefer the variable")
}

func (a *App) openDiscovery() (err error) {
	if a.ranker, err = textsearch.New(a.config.Embeddings, a.config.Log); err != nil {
		return err
	}
	a.discovery = discovery.New(a.registry, a.ranker)
	return nil
}
