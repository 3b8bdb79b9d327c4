package awsclient

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

const offlineRegion = "eu-west-1"

func loadConfig(ctx context.Context, options Options) (aws.Config, error) {
	if options.Offline != nil {
		return aws.Config{
			Region:      cmp.Or(options.Region, offlineRegion),
			Credentials: credentials.NewStaticCredentialsProvider("offline", "offline", ""),
			HTTPClient:  options.Offline,
		}, nil
	}
	loaded, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(options.Profile), config.WithRegion(options.Region))
	if err != nil {
		return aws.Config{}, &Error{Kind: KindCredentials, Message: "the AWS configuration cannot be loaded; check ~/.aws/config"}
	}
	if loaded.Region == "" {
		return aws.Config{}, &Error{Kind: KindRejected, Message: "no region is set; pass --region or set AWS_REGION"}
	}
	return loaded, nil
}

// signIn makes sure that there are credentials. It runs before every call, outside the call's
// deadline, since it may wait for a person.
func (c *Client) signIn(ctx context.Context) error {
	if _, err := c.config.Credentials.Retrieve(ctx); err != nil {
		return &Error{Kind: KindCredentials, Message: "no AWS credentials were found; pass --profile, or try --demo"}
	}
	return nil
}

// forgetCredentials makes the next call fetch new credentials, after AWS has turned these down.
func (c *Client) forgetCredentials() {
	if cache, ok := c.config.Credentials.(*aws.CredentialsCache); ok {
		cache.Invalidate()
	}
}

// refusedCredentials words AWS's refusal of the credentials in use.
func (c *Client) refusedCredentials(expired bool) *Error {
	if expired {
		return &Error{Kind: KindCredentials, Message: "the AWS credentials have expired; renew them and try again"}
	}
	return &Error{Kind: KindCredentials, Message: "AWS does not accept these credentials in " + c.Region() + "; check the keys, the region and this machine's clock"}
}
