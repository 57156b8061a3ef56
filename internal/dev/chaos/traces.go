package chaos

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// keepDocuments writes a failed seed's collections, its clients' notes and its providers'
// journals beside its logs, one record a line. It keeps them all, because what explains a
// violation is often in a record that it does not name.
func (w *world) keepDocuments(ctx context.Context, ev *evidence, violations []violation) error {
	if len(violations) == 0 || w.Naive {
		return nil
	}
	ctx, stop := context.WithTimeout(ctx, readTimeout)
	defer stop()
	collections, err := w.db.ListCollectionNames(ctx, bson.M{})
	for _, name := range collections {
		err = errors.Join(err, w.keep(name+".jsonl", func(line func(...any)) error {
			cursor, err := w.db.Collection(name).Find(ctx, bson.M{})
			if err != nil {
				return err
			}
			for cursor.Next(ctx) {
				document, err := bson.MarshalExtJSON(cursor.Current, false, false)
				if err != nil {
					return err
				}
				line(string(document))
			}
			return cursor.Err()
		}))
	}
	return errors.Join(err, w.keep("witnesses.txt", func(line func(...any)) error {
		for _, it := range ev.intents {
			line(it, it.path, it.body)
		}
		for provider, journal := range ev.journals {
			for _, entry := range journal {
				line(provider, entry)
			}
		}
		return nil
	}))
}

func (w *world) keep(name string, write func(line func(...any)) error) error {
	file, err := os.Create(filepath.Join(w.traces, name))
	if err != nil {
		return err
	}
	// The buffer remembers a failed write for Flush.
	buffer := bufio.NewWriter(file)
	err = write(func(parts ...any) { _, _ = fmt.Fprintln(buffer, parts...) })
	return errors.Join(err, buffer.Flush(), file.Close())
}
