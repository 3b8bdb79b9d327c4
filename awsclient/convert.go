package awsclient

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ecsmap/ecsmap/model"
)

// Every string from AWS enters the model through text, cleaned or idOf, so that it stays text.

func text(value *string) string { return model.Clean(aws.ToString(value)) }

func cleaned[To, From ~string](value From) To { return To(model.Clean(string(value))) }

func idOf(value *string) model.ID { return model.ID(text(value)) }

func idsOf(values []string) []model.ID { return mapped(values, cleaned[model.ID, string]) }

func texts(values []string) []string { return mapped(values, model.Clean) }

func plainIDs(ids []model.ID) []string {
	return mapped(ids, func(id model.ID) string { return string(id) })
}

func number(value *int32) int { return int(aws.ToInt32(value)) }

func optionalNumber(value *int32) *int {
	if value == nil {
		return nil
	}
	return new(int(*value))
}

// numeral reads a number that AWS sends as a string; anything else, such as "traffic-port", is 0.
func numeral(value *string) int {
	n, _ := strconv.Atoi(aws.ToString(value))
	return n
}

func prefixOf(value *string) netip.Prefix {
	prefix, _ := netip.ParsePrefix(aws.ToString(value))
	return prefix
}

// ipOf spells an address as model.NewAddress does.
func ipOf(value *string) string { return model.NewAddress(text(value), 0).ID }

func secretOf(words []string) model.Secret { return model.NewSecret(strings.Join(words, "\x00")) }

func secretsOf(values map[string]string) map[string]model.Secret {
	if len(values) == 0 {
		return nil
	}
	secrets := make(map[string]model.Secret, len(values))
	for key, value := range values {
		secrets[model.Clean(key)] = model.NewSecret(value)
	}
	return secrets
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
