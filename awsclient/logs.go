package awsclient

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/charmbracelet/x/ansi"

	"github.com/ecsmap/ecsmap/model"
)

var opGetLogEvents = reading(logsService, "GetLogEvents")

// LogStream names a CloudWatch Logs stream. An empty Region is the client's.
type LogStream struct{ Region, Group, Name string }

// LogCursor is a place in a stream, and a direction. The zero cursor reads back from the end.
type LogCursor struct {
	token   string
	forward bool
}

// LogPage is a run of a stream's events, oldest first. A page may be empty short of the stream's
// end; the end is where a cursor leads to itself.
type LogPage struct {
	Events       []LogEvent
	Older, Newer LogCursor
}

// LogEvent is one entry of a log. Its text is clean, but keeps its line breaks.
type LogEvent struct {
	At   time.Time
	Text string
}

// Logs reads up to limit events of a stream.
func (c *Client) Logs(ctx context.Context, stream LogStream, from LogCursor, limit int) (LogPage, error) {
	input := &cloudwatchlogs.GetLogEventsInput{
		LogGroupName: &stream.Group, LogStreamName: &stream.Name, Limit: new(int32(limit)), StartFromHead: &from.forward,
	}
	if from.token != "" {
		input.NextToken = &from.token
	}
	inRegion := func(ctx context.Context, input *cloudwatchlogs.GetLogEventsInput, _ ...struct{}) (*cloudwatchlogs.GetLogEventsOutput, error) {
		return c.logs().GetLogEvents(ctx, input, func(options *cloudwatchlogs.Options) {
			if stream.Region != "" {
				options.Region = stream.Region
			}
		})
	}
	output, err := call(ctx, c, opGetLogEvents, inRegion, input)
	if err != nil {
		return LogPage{}, err
	}
	page := LogPage{Older: LogCursor{token: aws.ToString(output.NextBackwardToken)}}
	if token := aws.ToString(output.NextForwardToken); token != "" {
		page.Newer = LogCursor{token: token, forward: true}
	}
	for _, event := range output.Events {
		page.Events = append(page.Events, LogEvent{At: time.UnixMilli(aws.ToInt64(event.Timestamp)), Text: logText(aws.ToString(event.Message))})
	}
	return page, nil
}

// logText drops colour codes whole, since applications often write them.
func logText(message string) string {
	lines := strings.Split(strings.TrimRight(message, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = model.Clean(ansi.Strip(strings.ReplaceAll(line, "\t", "    ")))
	}
	return strings.Join(lines, "\n")
}
