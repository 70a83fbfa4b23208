// Counts the visits of a page with Google's Bigtable client.
//
//	BIGTABLE_EMULATOR_HOST=127.0.0.1:8086 go run .
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"

	"cloud.google.com/go/bigtable"
)

func run(ctx context.Context) error {
	if os.Getenv("BIGTABLE_EMULATOR_HOST") == "" {
		return errors.New("set BIGTABLE_EMULATOR_HOST to the address of the server's --bigtable")
	}
	admin, err := bigtable.NewAdminClient(ctx, "example", "go")
	if err != nil {
		return err
	}
	defer admin.Close()
	families := map[string]bigtable.Family{"page": {GCPolicy: bigtable.MaxVersionsPolicy(1)}}
	err = admin.CreateTableFromConf(ctx, &bigtable.TableConf{TableID: "pages", ColumnFamilies: families})
	if err != nil {
		return err
	}
	defer admin.DeleteTable(ctx, "pages")

	config := bigtable.ClientConfig{MetricsProvider: bigtable.NoopMetricsProvider{}}
	client, err := bigtable.NewClientWithConfig(ctx, "example", "go", config)
	if err != nil {
		return err
	}
	defer client.Close()
	pages := client.Open("pages")
	visit := bigtable.NewReadModifyWrite()
	visit.Increment("page", "visits", 1)
	for _, page := range []string{"/home", "/about", "/home"} {
		if _, err := pages.ApplyReadModifyWrite(ctx, page, visit); err != nil {
			return err
		}
	}
	return pages.ReadRows(ctx, bigtable.PrefixRange("/"), func(row bigtable.Row) bool {
		fmt.Println(row.Key(), binary.BigEndian.Uint64(row["page"][0].Value))
		return true
	})
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
