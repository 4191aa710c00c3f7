package config

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
)

// Secret is a value written in place, or as {env: NAME} or {secret: ID}. It never prints.
type Secret struct {
	Env   string `yaml:"env"`
	ID    string `yaml:"secret"` // in Secrets Manager
	value *string
}

// Literal returns a secret with a known value.
func Literal(value string) Secret { return Secret{value: &value} }

// Value is empty until a reference has been resolved.
func (s Secret) Value() string {
	if s.value == nil {
		return ""
	}
	return *s.value
}

// IsSet reports whether the secret has a value or a reference.
func (s Secret) IsSet() bool { return s.Env != "" || s.ID != "" || s.Value() != "" }

func (s Secret) String() string { return "[secret]" }

// Values returns the values of named secrets, such as headers.
func Values(secrets map[string]Secret) map[string]string {
	values := make(map[string]string, len(secrets))
	for name, secret := range secrets {
		values[name] = secret.Value()
	}
	return values
}

// Secrets returns the secrets that the file sets, by path, such as providers.gateway.api_key.
func (c *Config) Secrets() map[string]Secret {
	secrets := make(map[string]Secret, len(c.secrets))
	for path, secret := range c.secrets {
		secrets[path] = *secret
	}
	return secrets
}

// Resolve looks up the references whose path starts with prefix, so that a function reads only the
// secrets it needs. fetch reads Secrets Manager; it may be nil where there is none.
func (c *Config) Resolve(ctx context.Context, prefix string, fetch func(ctx context.Context, id string) (string, error)) error {
	var faults error
	for _, path := range slices.Sorted(maps.Keys(c.secrets)) {
		secret := c.secrets[path]
		switch {
		case !strings.HasPrefix(path, prefix):
		case secret.Env != "":
			if *secret.value = strings.TrimSpace(os.Getenv(secret.Env)); *secret.value == "" {
				faults = errors.Join(faults, c.Errorf(path, "the environment variable %s is not set; export it", secret.Env))
			}
		case secret.ID != "" && fetch == nil:
			faults = errors.Join(faults, c.Errorf(path, "Secrets Manager is not available here; use {env: NAME}"))
		case secret.ID != "":
			value, err := fetch(ctx, secret.ID)
			if err != nil {
				faults = errors.Join(faults, c.Errorf(path, "cannot read the secret %s: %v", secret.ID, err))
			}
			*secret.value = strings.TrimSpace(value)
		}
	}
	return faults
}
