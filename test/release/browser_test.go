//go:build real

package release

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// browser is one tab of a headless Chromium, which it drives over a pipe with the DevTools protocol.
type browser struct {
	t        *testing.T
	commands *os.File
	answers  *bufio.Reader
	session  string
	lastID   int
	// complaints are the script's errors, and whatever the page's policy has blocked.
	complaints []string
}

func newBrowser(t *testing.T) *browser {
	commandsIn, commandsOut, err := os.Pipe()
	fixture.Must(t, err)
	answersIn, answersOut, err := os.Pipe()
	fixture.Must(t, err)
	fixture.Must(t, answersIn.SetReadDeadline(time.Now().Add(4*time.Minute)))
	// Its helpers may still write there when the test ends.
	profile, err := os.MkdirTemp("", "agones-olm-chromium-")
	fixture.Must(t, err)

	// In the tests' namespace every user is root, for whom the sandbox does not start.
	cmd := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir="+profile)
	cmd.ExtraFiles = []*os.File{commandsIn, answersOut}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	fixture.Must(t, cmd.Start())
	fixture.Must(t, answersOut.Close())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_, _ = cmd.Wait(), os.RemoveAll(profile)
	})

	b := &browser{t: t, commands: commandsOut, answers: bufio.NewReader(answersIn)}
	tab := b.call("Target.createTarget", object{"url": "about:blank"})
	b.session = b.call("Target.attachToTarget", object{"targetId": tab["targetId"], "flatten": true})["sessionId"].(string)
	b.call("Log.enable", object{})
	b.call("Runtime.enable", object{})
	return b
}

func (b *browser) call(method string, params object) object {
	b.t.Helper()
	b.lastID++
	command := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	text, err := json.Marshal(command)
	fixture.Must(b.t, err)
	_, err = b.commands.Write(append(text, 0))
	fixture.Must(b.t, err)

	for {
		text, err := b.answers.ReadBytes(0)
		fixture.Must(b.t, err)
		var answer struct {
			ID            int
			Method        string
			Result, Error object
		}
		fixture.Must(b.t, json.Unmarshal(text[:len(text)-1], &answer))

		switch {
		case answer.Error != nil:
			b.t.Fatalf("%s: %v", method, answer.Error)
		case answer.ID == b.lastID:
			return answer.Result
		case answer.Method == "Log.entryAdded", answer.Method == "Runtime.exceptionThrown":
			b.complaints = append(b.complaints, string(text))
		}
	}
}

func (b *browser) value(script string) string {
	b.t.Helper()
	result := b.call("Runtime.evaluate", object{"expression": script, "returnByValue": true})["result"].(object)
	return fmt.Sprint(result["value"])
}

// await waits until a script gives that value.
func (b *browser) await(script, want string) {
	b.t.Helper()
	for end := time.Now().Add(time.Minute); b.value(script) != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			b.t.Fatalf("%s is %.500s, want %s", script, b.value(script), want)
		}
	}
}

func (b *browser) open(url string) {
	b.call("Page.navigate", object{"url": url})
	b.await(`location.href + " " + document.readyState`, url+" complete")
}

func (b *browser) press(key string, code int) {
	for _, kind := range []string{"keyDown", "keyUp"} {
		event := object{"type": kind, "key": key, "windowsVirtualKeyCode": code}
		if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event)
	}
}

func (b *browser) screen(width, height int, colors string) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": colors}}})
}
