// Command routing measures how traffic leaves a bad instance and returns to it.
// It runs steady load over three HTTP agents while one goes bad, through
// Reachflow's registry and dispatcher, and through round robin with a binary
// health check. It exits with 1 if Reachflow misses a target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"text/tabwriter"
	"time"
)

func main() {
	rate := flag.Int("rate", 50, "runs a second in each scenario, from 10 to 1000")
	flag.Parse()
	if *rate < 10 || *rate > 1000 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), *rate); err != nil {
		fmt.Fprintln(os.Stderr, "routing:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rate int) error {
	var scenarios []*scenario
	for _, f := range []fault{killed, hanging, flaky, slow} {
		scenarios = append(scenarios,
			&scenario{fault: f, router: "reachflow", open: openReachflow, judged: true},
			&scenario{fault: f, router: "round robin", open: openRoundRobin})
	}
	fmt.Printf("%d runs/s over 3 instances that answer in about %s. One is bad for %s. Calls time out after %s.\n\n",
		rate, usualTime, faultTime, callTimeout)
	errs := make([]error, len(scenarios))
	var running sync.WaitGroup
	for i, s := range scenarios {
		running.Go(func() { errs[i] = s.play(ctx, rate) })
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FAULT\tROUTER\tRUNS\tSUCCEEDED\tCALLS IN FIRST 5s\tSHARE AFTER 5s\tP99 WHILE BAD\tBACK AFTER")
	for _, s := range scenarios {
		r := s.result()
		back := "never"
		if r.back > 0 {
			back = r.back.Round(time.Second).String()
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%.2f%%\t%d\t%.1f%%\t%s\t%s\n", s.fault, s.router,
			r.runs, 100*r.succeeded, r.earlyCalls, 100*r.lateShare, r.p99.Round(time.Millisecond), back)
		if miss := r.miss(); s.judged && miss != "" {
			errs = append(errs, fmt.Errorf("with an instance that %s, %s", s.fault, miss))
		}
	}
	return errors.Join(table.Flush(), errors.Join(errs...))
}
