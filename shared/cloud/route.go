package cloud

import (
	"context"
	"os"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/awslabs/aws-lambda-go-api-proxy/httpadapter"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/host/superset"
)

// Serve runs the function of one route. It never returns.
func Serve(route api.Route, parts ...Part) {
	function := start(append(parts, Superset))
	function.Server.MaxStream, _ = time.ParseDuration(os.Getenv(MaxStreamVariable)) // set for a route that streams
	handler := function.Server.Handler(route)
	if route.Streams {
		lambda.Start(streaming(handler))
	} else {
		lambda.Start(httpadapter.New(handler).ProxyWithContext)
	}
}

// Superset is the part that calls the host. Every route has it, to identify its caller.
func Superset(ctx context.Context, function *Function) error {
	if function.Host != nil {
		return nil
	}
	if err := function.ResolveSecrets(ctx, HostSecrets); err != nil {
		return err
	}
	settings := function.Config.Host
	function.Host = superset.New(superset.Options{URL: settings.URL, Headers: config.Values(settings.Headers)})
	function.Server.Identify = function.Host.Identify
	return nil
}
