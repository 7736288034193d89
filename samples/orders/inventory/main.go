// Command inventory is the orders sample's Go agent. It serves check_stock in
// two versions, and registers itself.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"os"

	"github.com/reachflow/reachflow/agent"
	"github.com/reachflow/reachflow/client"
)

func main() {
	server := flag.String("server", "http://127.0.0.1:7800", "the Reachflow server")
	namespace := flag.String("namespace", "default", "the namespace to register in")
	listen := flag.String("listen", "127.0.0.1:9011", "the address to serve on")
	tag := flag.String("tag", "stable", "the instance's tag")
	flag.Parse()

	c, err := client.New(*server, client.Options{Namespace: *namespace, Token: os.Getenv("REACHFLOW_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	if err := inventory.Serve(context.Background(), agent.Options{Client: c, Listener: listener, Tags: []string{*tag}}); err != nil {
		log.Fatal(err)
	}
}
