package superset

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

const checkTimeout = 2 * time.Minute // the bridge connects to every database

// Diagnose returns what an administrator should mend, as *chat.Error: a wrong URL, a missing bridge, a bad token or
// a missing permission, each of which hides what follows it, and then every database whose role can write. Unlike
// other errors, these name Superset's address.
func (h *Host) Diagnose(ctx context.Context, token string) []error {
	if err := h.diagnoseAddress(ctx); err != nil {
		return []error{err}
	}
	if token == "" {
		return []error{chat.Errorf(chat.Unauthorized, "Superset and its bridge answer, but LOUPE_TOKEN is not set. "+
			"Get a token with `superset loupe token USERNAME`, or open /loupe/token in Superset while signed in.")}
	}
	var faults struct{ Result []string }
	r, err := h.do(ctx, call{token: token, path: bridgePath + "check", timeout: checkTimeout})
	if err == nil {
		err = decode(r.body, &faults)
	}
	if err != nil {
		return []error{err}
	}
	var errs []error
	for _, fault := range faults.Result {
		errs = append(errs, chat.Errorf(chat.Invalid, "%s", fault))
	}
	return errs
}

// diagnoseAddress needs no token: the bridge shows itself by the way that it turns one down.
func (h *Host) diagnoseAddress(ctx context.Context) error {
	address := "host.url"
	if parsed, err := url.Parse(h.url); err == nil {
		address += " (" + parsed.Redacted() + ")"
	}
	_, err := h.do(ctx, call{token: tokenPrefix, path: bridgePath + "me", timeout: identifyTimeout})
	if network, ok := errors.AsType[networkError](err); ok {
		return chat.Errorf(chat.Unavailable, "Nothing answers at %s: %s. Check the URL, and that Superset is running.", address, network.cause)
	}
	if chat.CodeOf(err) == chat.Unauthorized {
		return nil
	}
	health, healthErr := h.send(ctx, call{path: "/health", timeout: identifyTimeout})
	isSuperset := health.status == http.StatusOK && string(bytes.TrimSpace(health.body)) == "OK"
	if healthErr == nil && !isSuperset && !errors.Is(err, errLoginPage) && health.status < http.StatusInternalServerError {
		return chat.Errorf(chat.Unavailable, "What answers at %s is not Superset. Check the URL, with any path prefix.", address)
	}
	return err
}
