package watch

import (
	"fmt"
	"math"
	"runtime"
	"strings"
)

// A panic in one of the watcher's goroutines would end the process with the terminal still in raw
// mode, out of the explorer's reach. So it becomes an error, like any other reason to stop.

// catch turns a panic into an error that says where it happened. It must be deferred.
func catch(report func(error)) {
	value := recover()
	if value == nil {
		return
	}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, "runtime.") {
		frame, more = frames.Next()
	}
	report(fmt.Errorf("ecsmap hit a bug in %s, line %d (%v); please report it", frame.Function, frame.Line, value))
}

// crashed publishes a last view, which answers every request, now or later.
func (w *Watcher) crashed(err error) {
	view := *w.View()
	view.Settled, view.Err, view.handled = true, err, math.MaxInt
	w.publish(&view)
}
