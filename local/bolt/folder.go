package bolt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// FileName is the store's file in a data folder.
const FileName = "loupe.db"

// OpenFolder opens or creates the store of a data folder, and words its failures for the command line.
func OpenFolder(folder string) (*Table, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w; pick another with --data", err)
	}
	path := filepath.Join(folder, FileName)
	table, err := Open(path)
	if errors.Is(err, ErrInUse) {
		return nil, fmt.Errorf("the data folder %s is in use by another Loupe; stop that one, or pick another with --data", folder)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w; it was left as it is, so restore a backup or pick another folder with --data", path, err)
	}
	return table, nil
}
