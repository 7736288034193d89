package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/agent"
	"github.com/reachflow/reachflow/client"
)

type Parcel struct {
	Grams int `json:"grams" jsonschema:"The parcel's weight."`
}

type Quote struct {
	Cents int `json:"cents"`
}

func quote(_ context.Context, p Parcel) (Quote, error) {
	if p.Grams <= 0 {
		return Quote{}, agent.Reject("a parcel weighs at least a gram")
	}
	return Quote{Cents: 300 + p.Grams/10}, nil
}

var shipping = agent.Agent{Name: "shipping", Skills: []agent.Skill{
	agent.Func(agent.Contract{ID: "quote_parcel", ReadOnly: true}, quote),
}}

// Serve returns after SIGTERM, once the work in flight is done.
func ExampleAgent_Serve() {
	c, err := client.New("http://127.0.0.1:7800", client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := shipping.Serve(context.Background(), agent.Options{Client: c, Tags: []string{"stable"}}); err != nil {
		log.Fatal(err)
	}
}

// Any A2A client can call the agent.
func ExampleAgent_Handler() {
	handler, err := shipping.Handler()
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()

	ctx, at := context.Background(), a2a.Endpoint{URL: server.URL}
	caller := a2a.NewClient(a2a.ClientOptions{})
	defer caller.Close()
	task, err := caller.Send(ctx, at, a2a.Message{Data: json.RawMessage(`{"grams": 500}`)})
	if err == nil {
		task, err = caller.Follow(ctx, at, task, nil)
	}
	fmt.Println(string(task.Data), err)
	// Output: {"cents":350} <nil>
}
