package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/secrets"
)

// OfSecret is part of every request about one secret.
type OfSecret struct {
	InNamespace
	Name string `path:"name"`
}

type secretValue struct {
	Value string `json:"value" writeOnly:"true"`
}

func (s *server) routeSecrets() {
	op := func(method, path, id, summary string) huma.Operation {
		return huma.Operation{Method: method, Path: "/secrets" + path, OperationID: id, Summary: summary, Tags: []string{"secrets"}}
	}
	route(s, op(http.MethodPut, "/{name}", "set-secret", "Add a secret, or replace its value"), s.setSecret)
	route(s, op(http.MethodGet, "", "list-secrets", "List secrets by name, without their values"), s.listSecrets)
	route(s, op(http.MethodDelete, "/{name}", "delete-secret", "Delete a secret"), s.deleteSecret)
}

func (s *server) setSecret(ctx context.Context, in *struct {
	OfSecret
	Body secretValue
}) (*reply[client.Secret], error) {
	secret, err := s.Secrets.Set(ctx, in.Namespace, in.Name, in.Body.Value)
	return ok(showSecret(secret)), err
}

func (s *server) listSecrets(ctx context.Context, in *struct {
	InNamespace
	Paging
}) (*reply[client.Page[client.Secret]], error) {
	return listing[secrets.Secret, string, client.Secret]{
		name: "secrets",
		fetch: func(after string, limit int) ([]secrets.Secret, error) {
			return s.Secrets.List(ctx, in.Namespace, after, limit)
		},
		cursor: func(secret secrets.Secret) string { return secret.Name },
		show:   func(secret secrets.Secret) (client.Secret, error) { return showSecret(secret), nil },
	}.page(in.Paging)
}

func (s *server) deleteSecret(ctx context.Context, in *OfSecret) (*struct{}, error) {
	return nil, s.Secrets.Delete(ctx, in.Namespace, in.Name)
}

func showSecret(s secrets.Secret) client.Secret {
	return client.Secret{Name: s.Name, KeyID: s.KeyID(), UpdatedAt: s.UpdatedAt}
}
