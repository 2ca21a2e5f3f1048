package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// progress redraws one line on a terminal, and writes plain lines anywhere else.
type progress struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	drawn    bool
}

func newProgress(out io.Writer) *progress {
	file, isFile := out.(*os.File)
	return &progress{out: out, terminal: isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Step shows that one more item of a stage is done.
func (p *progress) Step(stage, item string, done, total int) {
	const width = 20
	if !p.terminal {
		p.write(fmt.Sprintf("%s: %s (%d/%d)\n", stage, item, done, total), false)
		return
	}
	filled := width * done / total
	p.write(fmt.Sprintf("%s [%s%s] %d/%d %s", stage, strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, total, item), true)
}

// Say writes a line that stays.
func (p *progress) Say(line string) { p.write(text.Block(line)+"\n", false) }

func (p *progress) clear() { p.write("", false) }

func (p *progress) write(text string, redrawn bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		text = "\r\x1b[K" + text
	}
	p.drawn = redrawn
	_, _ = io.WriteString(p.out, text) // there is nowhere left to report that stderr has failed
}
