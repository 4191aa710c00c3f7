package loupe

import (
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/config"
)

// The functions that serve no route.
const (
	stepFunction  = "step"
	closeFunction = "close"
	relayFunction = "relay"
	pruneFunction = "prune"
	sweepFunction = "sweep"
)

const (
	routeTimeout  = 29 * time.Second // API Gateway's limit on a new account
	lambdaTimeout = 15 * time.Minute
	timeToFinish  = 30 * time.Second
	// A function is not told when its viewer leaves, so a stream ends itself and the client resumes.
	maxStream = time.Minute
)

type function struct {
	name    string
	binary  string
	needs   need
	memory  int // in MB, which also buys CPU
	timeout time.Duration
}

func (l *Loupe) functions() []function {
	stepTimeout := l.longestRun() + timeToFinish
	all := []function{
		{relayFunction, relayFunction, publishes, 128, 10 * time.Second},
		{pruneFunction, pruneFunction, wholeTable, 256, 5 * time.Minute},
		{sweepFunction, sweepFunction, wholeTable | startsRuns, 256, 5 * time.Minute},
	}
	if l.Config.Execution == config.Worker {
		all = append(all,
			function{stepFunction, stepFunction, worksOnRuns | publishes, 256, stepTimeout},
			function{closeFunction, closeFunction, wholeTable, 256, time.Minute})
	}
	for _, route := range api.Routes {
		all = append(all, l.routeFunction(route, stepTimeout))
	}
	return all
}

// routeFunction gives a route its own binary, or step's when the configuration has it call a model.
func (l *Loupe) routeFunction(route api.Route, stepTimeout time.Duration) function {
	f := function{route.Name, route.Name, routeNeeds[route.Name] | callsHost, 512, routeTimeout}
	if route.CallsModel && l.Config.Suggestions.Enabled {
		f.binary, f.needs = stepFunction, readsTable|putsItems|runsAgent
	}
	if !route.Streams {
		return f
	}
	f.needs, f.memory, f.timeout = f.needs|subscribes, 128, maxStream+timeToFinish // mostly waits, and is billed for all of it
	if l.Config.Execution == config.Inline {                                       // may begin a step just before it would end
		f.binary, f.needs, f.memory, f.timeout = stepFunction, f.needs|worksOnRuns, 256, maxStream+stepTimeout
	}
	if route.Name == api.RunAgent.Name { // whose client cannot resume
		f.timeout = stepTimeout
	}
	return f
}

func (l *Loupe) addFunction(f function) {
	scope := constructs.NewConstruct(l.Construct, new(f.name+"-function"))
	logs := awslogs.NewLogGroup(scope, new("Logs"), &awslogs.LogGroupProps{
		Retention: l.props.LogRetention, RemovalPolicy: awscdk.RemovalPolicy_DESTROY,
	})
	role := awsiam.NewRole(scope, new("Role"), &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(new("lambda.amazonaws.com"), nil),
	})
	logs.GrantWrite(role)
	props := &awslambda.FunctionProps{
		Description:  new("Loupe: " + f.name),
		Runtime:      awslambda.Runtime_PROVIDED_AL2023(),
		Architecture: awslambda.Architecture_ARM_64(),
		Handler:      new("bootstrap"),
		Code:         awslambda.Code_FromAsset(new(l.bundles[f.binary]), nil),
		MemorySize:   new(float64(f.memory)),
		Timeout:      duration(min(f.timeout, lambdaTimeout)),
		Role:         role,
		LogGroup:     logs,
		Environment:  new(l.grant(role, f)),
	}
	if network := l.props.Network; network != nil && f.needs.has(callsHost) {
		props.Vpc, props.VpcSubnets = network.Vpc, &awsec2.SubnetSelection{Subnets: &network.Subnets}
		if len(network.SecurityGroups) > 0 {
			props.SecurityGroups = &network.SecurityGroups
		}
		grantNetwork(role)
	}
	if l.props.Tune != nil {
		l.props.Tune(f.name, props)
	}
	l.Functions[f.name] = awslambda.NewFunction(scope, &f.name, props) // SAM finds a function by this id
}
