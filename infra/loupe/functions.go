package loupe

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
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
		{sweepFunction, sweepFunction, wholeTable | startsRuns, 256, time.Minute},
	}
	if l.Config.Execution == config.Worker {
		all = append(all,
			function{stepFunction, stepFunction, worksOnRuns, 256, stepTimeout},
			function{closeFunction, closeFunction, wholeTable, 256, time.Minute})
	}
	for _, route := range api.Routes {
		f := function{route.Name, route.Name, routeNeeds[route.Name] | callsHost, 512, routeTimeout}
		if route.CallsModel {
			f.needs |= callsModel
		}
		if route.Streams { // mostly waits, and is billed for all of it
			f.needs, f.memory, f.timeout = f.needs|subscribes, 128, maxStream+timeToFinish
		}
		if route.Streams && l.Config.Execution == config.Inline { // may begin a step just before it would end
			f.binary, f.needs, f.memory, f.timeout = route.Name+"-inline", f.needs|worksOnRuns, 256, maxStream+stepTimeout
		}
		all = append(all, f)
	}
	return all
}

// bundle lays out each function's code: its binary, the configuration and, for a model, the knowledge.
func (l *Loupe) bundle(staging string, functions []function) error {
	l.bundles = map[string]string{}
	for _, f := range functions {
		dir := filepath.Join(staging, f.name)
		l.bundles[f.name] = dir
		if err := copyFile(filepath.Join(l.props.Binaries, f.binary), filepath.Join(dir, "bootstrap"), 0o755); err != nil {
			return fmt.Errorf("the function %s has no binary; build functions/%s: %w", f.name, f.binary, err)
		}
		if err := copyFile(l.props.ConfigFile, filepath.Join(dir, cloud.ConfigFile), 0o644); err != nil {
			return err
		}
		if knowledge := l.Config.Path(l.Config.Knowledge.Dir); knowledge != "" && f.needs.has(callsModel) {
			if err := os.CopyFS(filepath.Join(dir, cloud.KnowledgeDir), os.DirFS(knowledge)); err != nil {
				return l.Config.Errorf("knowledge.dir", "cannot bundle %s: %v", knowledge, err)
			}
		}
	}
	return nil
}

// copyFile sets the mode whatever the umask: Lambda runs a function as a user who owns none of its files.
func copyFile(from, to string, mode os.FileMode) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(to, content, mode); err != nil {
		return err
	}
	return os.Chmod(to, mode)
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
		Code:         awslambda.Code_FromAsset(new(l.bundles[f.name]), nil),
		MemorySize:   new(float64(f.memory)),
		Timeout:      duration(min(f.timeout, lambdaTimeout)),
		Role:         role,
		LogGroup:     logs,
		Environment:  new(l.grant(role, f.needs)),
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
