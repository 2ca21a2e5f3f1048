package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/agones-operator/agones-olm/pkg/stage"
)

// The lock is on the project's folder itself, so it leaves no file behind, and the system frees it when a run is killed.

const lockPoll = 50 * time.Millisecond

// LockToWrite waits until no other run uses the project, and clears away what a killed one left.
func (p Paths) LockToWrite(ctx context.Context, progress stage.Progress) (unlock func(), err error) {
	if err := os.MkdirAll(p.OnDisk("."), 0o755); err != nil {
		return nil, err
	}
	unlock, err = p.lock(ctx, progress, (*flock.Flock).TryLock)
	if err != nil {
		return nil, err
	}
	if err := p.sweep(); err != nil {
		unlock()
		return nil, fmt.Errorf("clearing away what a killed run left: %w", err)
	}
	return unlock, nil
}

// LockFolder waits until no other run uses a folder, which need be no project.
func LockFolder(ctx context.Context, dir string, progress stage.Progress) (unlock func(), err error) {
	return Paths{Dir: dir}.lock(ctx, progress, (*flock.Flock).TryLock)
}

// LockToRead waits until no other run writes to the project.
func (p Paths) LockToRead(ctx context.Context, progress stage.Progress) (unlock func(), err error) {
	return p.lock(ctx, progress, (*flock.Flock).TryRLock)
}

func (p Paths) lock(ctx context.Context, progress stage.Progress, try func(*flock.Flock) (bool, error)) (unlock func(), err error) {
	folder := flock.New(p.OnDisk("."), flock.SetFlag(os.O_RDONLY))
	unlock = func() { _ = folder.Close() } // closing frees the lock even where it fails

	for tries := 0; ; tries++ {
		locked, err := try(folder)
		if locked || errors.Is(err, fs.ErrNotExist) {
			return unlock, nil
		}
		if err != nil {
			// Some network file systems cannot lock a folder.
			progress.Say(fmt.Sprintf("%s cannot be locked, so start no other run in it: %v", p.Shown("."), err))
			return unlock, nil
		}
		if tries == 0 {
			progress.Say(fmt.Sprintf("Waiting for another run in %s to end", p.Shown(".")))
		}

		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}
