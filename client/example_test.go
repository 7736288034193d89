package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/client"
)

// exampleServer stands in for a Reachflow server that has one skill.
func exampleServer() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/v1/namespaces/default/watch", func(w http.ResponseWriter, r *http.Request) {
		announce(w, "reset", "")
		announce(w, "skill", "check_stock")
		announce(w, "synced", "")
		<-r.Context().Done()
	})
	mux.Handle("/a2a/default/skills/", a2a.NewHandler(a2a.Agent{Handle: func(context.Context, a2a.Message) (a2a.Task, error) {
		return a2a.Task{Data: json.RawMessage(`{"in_stock":true}`)}, nil
	}}))
	return httptest.NewServer(mux)
}

// Find a skill in the directory, and call it through the gateway.
func ExampleClient_Discover() {
	server := exampleServer()
	defer server.Close()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	c, err := client.New(server.URL, client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	directory, err := c.Discover(ctx)
	if err != nil {
		log.Fatal(err)
	}
	if skill, ok := directory.Skill("check_stock"); ok {
		task, err := c.Send(ctx, skill.ID+"@"+skill.DefaultVersion, a2a.Message{Data: json.RawMessage(`{"sku":"MUG-1"}`)})
		fmt.Println(string(task.Data), err)
	}
	// Output: {"in_stock":true} <nil>
}
