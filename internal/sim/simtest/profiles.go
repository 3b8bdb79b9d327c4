package simtest

import (
	"os"
	"path/filepath"

	"github.com/ecsmap/ecsmap/internal/sim"
)

// The accounts of [Accounts], and the code that the MFA profile is meant to be given.
const (
	ProdAccount    = "111122223333"
	StagingAccount = "444455556666"
	ToolsAccount   = "777788889999"
	MFACode        = "123456"
)

// Profiles is an AWS config file with a profile of each kind that signs in, and no default.
const Profiles = `[sso-session shop]
sso_start_url = https://shop.awsapps.com/start
sso_region = us-east-1

[profile prod]
sso_session = shop
sso_account_id = ` + ProdAccount + `
sso_role_name = Admin
region = eu-west-1

[profile staging]
sso_session = shop
sso_account_id = ` + StagingAccount + `
sso_role_name = Developer
region = eu-west-1

[profile chained]
source_profile = prod
role_arn = arn:aws:iam::` + ToolsAccount + `:role/Deploy
region = eu-west-1

[profile legacy]
sso_start_url = https://old.awsapps.com/start
sso_region = eu-west-1
sso_account_id = ` + ToolsAccount + `
sso_role_name = ReadOnly
region = eu-west-1

[profile keys]
aws_access_key_id = dummy
aws_secret_access_key = dummy
region = eu-west-1

[profile mfa]
source_profile = keys
role_arn = arn:aws:iam::` + StagingAccount + `:role/BreakGlass
mfa_serial = arn:aws:iam::` + ProdAccount + `:mfa/phone
region = eu-west-1
`

// Accounts returns sound accounts for [Profiles], told apart by their size: in eu-west-1, prod has
// three services, staging two and tools one.
func Accounts() *sim.Cloud {
	cloud := sim.New()
	for account, services := range map[string]int{ProdAccount: 3, StagingAccount: 2, ToolsAccount: 1} {
		cloud.In(account, "eu-west-1").AddFleet(sim.FleetOptions{Services: services, TasksEach: 1})
	}
	return cloud
}

// WriteFile writes a file under Home, given with slashes, and returns its path.
func (s *Server) WriteFile(name, content string) string {
	s.tb.Helper()
	path := filepath.Join(s.Home, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.tb.Fatal(err)
	}
	return path
}
