package embedded

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/server/common/config"
	sqliteschema "go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"
)

const (
	namespace = "default"
	// retention is how long a finished run can be seen in Temporal UI.
	retention = 30 * 24 * time.Hour
)

// prepareStores leaves the databases with today's schema and the namespace.
func prepareStores(ctx context.Context, c Config) (_ config.Persistence, err error) {
	var main, visibility *config.SQL
	if c.DatabaseURL != "" {
		main, err = preparePostgres(ctx, c.DatabaseURL)
		visibility = main
	} else {
		main, visibility, err = prepareSQLite(ctx, c.DataDir)
	}
	if err != nil {
		return config.Persistence{}, err
	}
	if err := createNamespace(main); err != nil {
		return config.Persistence{}, fmt.Errorf("creating the namespace %q: %w", namespace, err)
	}
	return config.Persistence{
		DefaultStore:     "main",
		VisibilityStore:  "visibility",
		NumHistoryShards: 1,
		DataStores:       map[string]config.DataStore{"main": {SQL: main}, "visibility": {SQL: visibility}},
	}, nil
}

// createNamespace writes the row before the server starts, since a namespace that is
// registered later takes seconds to reach every service. Despite its package's name,
// the call works on any SQL database.
func createNamespace(db *config.SQL) error {
	ns, err := sqliteschema.NewNamespaceConfig(clusterName, namespace, false, nil)
	if err != nil {
		return err
	}
	ns.Detail.Config.Retention = durationpb.New(retention)
	return sqliteschema.CreateNamespaces(db, ns)
}
