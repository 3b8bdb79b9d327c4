package sim

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/ecsmap/ecsmap/internal/sim/wire"
)

type callerIdentity struct{ Account, ARN, UserID string }

func (c *Cloud) getCallerIdentity(req *request, _ nothing) (callerIdentity, error) {
	return callerIdentity{req.caller.account, req.caller.arn, c.userID(req.caller)}, nil
}

func (c *Cloud) userID(i identity) string {
	return "AROA" + strings.ToUpper(c.hexID(17, i.arn)) + ":" + lastSegment(i.arn)
}

type assumeRoleInput struct {
	RoleARN, RoleSessionName, SerialNumber, TokenCode string
	DurationSeconds                                   int
}

type assumeRoleOutput struct {
	Credentials struct {
		credentials
		Expiration time.Time
	}
	AssumedRoleUser struct{ ARN, AssumedRoleID string }
}

func (c *Cloud) assumeRole(req *request, in assumeRoleInput) (out assumeRoleOutput, err error) {
	s, parts := c.signIn, strings.Split(in.RoleARN, ":")
	switch {
	case len(parts) != 6 || !strings.HasPrefix(parts[5], "role/"):
		return out, wire.Errorf(validationError, "%s is invalid", in.RoleARN)
	case s.forbidden[parts[4]], s.mfaCode != "" && in.SerialNumber == "":
		return out, deniedError(req)
	case s.mfaCode != "" && in.TokenCode != s.mfaCode:
		return out, wire.Errorf("AccessDenied", "MultiFactorAuthentication failed with invalid MFA one time pass code.").WithStatus(http.StatusForbidden)
	}
	expires := c.now.Add(time.Duration(cmp.Or(in.DurationSeconds, 3600)) * time.Second)
	keys, session := s.openSession(parts[4], lastSegment(in.RoleARN), in.RoleSessionName, expires)
	out.Credentials.credentials, out.Credentials.Expiration = keys, expires
	out.AssumedRoleUser.ARN, out.AssumedRoleUser.AssumedRoleID = session.arn, c.userID(session)
	return out, nil
}
