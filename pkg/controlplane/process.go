package controlplane

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// WriteProgram writes a file that is to be run. A process that started meanwhile would inherit it open for
// writing, and Linux refuses to run such a file.
func WriteProgram(path string, content io.Reader, mode fs.FileMode) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()

	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Launch starts a program that logs to a file, and that cannot outlive this one, however that ends.
func Launch(cmd *exec.Cmd, logPath string) error {
	if err := tieToParent(cmd); err != nil {
		return err
	}
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the program has its own copy

	cmd.Stdout, cmd.Stderr = log, log
	return cmd.Start()
}

// Process is a program that is meant to run until it is stopped.
type Process struct {
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

// Run launches a program, and watches for its end.
func Run(cmd *exec.Cmd, logPath string) (*Process, error) {
	if err := Launch(cmd, logPath); err != nil {
		return nil, err
	}

	p := &Process{cmd: cmd, log: logPath, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Check reads the state
		close(p.ended)
	}()
	return p, nil
}

// Check is nil while the program runs. After that it has the program's last words.
func (p *Process) Check() error {
	select {
	case <-p.ended:
		log, _ := os.ReadFile(p.log) // it only adds to the message
		lines := strings.Split(strings.TrimSpace(string(log)), "\n")
		return fmt.Errorf("%s has ended with %s: %.1000s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, lines[len(lines)-1])
	default:
		return nil
	}
}

// Stop kills the program, and waits until it is gone. A nil Process has nothing to stop.
func (p *Process) Stop() {
	if p != nil {
		_ = p.cmd.Process.Kill() // it may have ended
		<-p.ended
	}
}
