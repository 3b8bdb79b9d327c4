package sim

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ecsmap/ecsmap/internal/sim/wire"
)

// request is a call on its way to a handler.
type request struct {
	Call
	api    api
	caller identity
	http   *http.Request
}

// api is one AWS service.
type api struct {
	protocol   wire.Protocol
	operations map[string]handler
	global     bool // answered by the account's first region
	signsIn    bool // hands out credentials rather than reading or changing the account
}

type handler func(*Cloud, *request) (any, error)

// op adapts a typed operation to the wire.
func op[In, Out any](f func(*Cloud, In) (Out, error)) handler {
	return opWithRequest(func(c *Cloud, _ *request, in In) (Out, error) { return f(c, in) })
}

func opWithRequest[In, Out any](f func(*Cloud, *request, In) (Out, error)) handler {
	return func(c *Cloud, req *request) (any, error) {
		var in In
		if err := req.api.protocol.Decode([]byte(req.Body), &in); err != nil {
			return nil, err
		}
		return f(c, req, in)
	}
}

type nothing struct{}

// restPaths names the operations that are not signed.
var restPaths = map[string][2]string{
	"/federation/credentials": {"sso", "GetRoleCredentials"},
	"/client/register":        {"sso-oauth", "RegisterClient"},
	"/device_authorization":   {"sso-oauth", "StartDeviceAuthorization"},
	"/token":                  {"sso-oauth", "CreateToken"},
}

func parseRequest(r *http.Request) (*request, error) {
	req := &request{http: r}
	if r.Body != nil {
		body, err := io.ReadAll(r.Body)
		_ = r.Body.Close() // all is read, or the read has failed already
		if err != nil {
			return nil, err
		}
		req.Body = string(body)
	}
	_, scope, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	if parts := strings.Split(scope, "/"); len(parts) > 4 {
		req.AccessKey, req.Region, req.Service = parts[0], parts[2], parts[3]
	}
	target := r.Header.Get("X-Amz-Target")
	switch rest, isRest := restPaths[r.URL.Path]; {
	case isRest:
		req.Service, req.Operation = rest[0], rest[1]
	case target != "":
		req.Operation = target[strings.LastIndexByte(target, '.')+1:]
	case strings.Contains(r.URL.Path, "/operation/"):
		req.Operation = lastSegment(r.URL.Path)
	default:
		form, _ := url.ParseQuery(req.Body) // a bad form has no action, and is refused for that
		req.Operation = form.Get("Action")
	}
	if req.Service == "monitoring" {
		req.Service = "cloudwatch"
	}
	req.api = apis[req.Service]
	req.Action = req.Service + ":" + req.Operation
	req.Write = !req.api.signsIn && !slices.ContainsFunc([]string{"Describe", "List", "Get", "Filter"}, func(verb string) bool {
		return strings.HasPrefix(req.Operation, verb)
	})
	return req, nil
}
