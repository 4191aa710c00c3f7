package loupe

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
)

// need is a set of things that a function does. Its role allows those and no others.
type need uint

const (
	getsItems need = 1 << iota
	queriesItems
	putsItems
	deletesItems
	checksItems
	sealsTokens
	unsealsTokens
	startsRuns
	publishes
	subscribes
	callsHost
	callsModel
	readsKnowledge

	readsTable  = getsItems | queriesItems
	wholeTable  = readsTable | putsItems | deletesItems | checksItems
	runsAgent   = callsHost | callsModel | readsKnowledge
	worksOnRuns = wholeTable | unsealsTokens | runsAgent
)

func (n need) has(other need) bool { return n&other != 0 }

// routeNeeds is what a route does beyond what its row of api.Routes says.
var routeNeeds = map[string]need{
	api.ListAgents.Name:     readsKnowledge,
	api.CreateThread.Name:   putsItems,
	api.ListThreads.Name:    queriesItems,
	api.GetThread.Name:      readsTable,
	api.UpdateThread.Name:   getsItems | putsItems,
	api.DeleteThread.Name:   wholeTable,
	api.PostMessage.Name:    wholeTable | sealsTokens | startsRuns,
	api.Stream.Name:         readsTable,
	api.Cancel.Name:         wholeTable,
	api.PostToolResult.Name: readsTable | putsItems | checksItems | sealsTokens | startsRuns,
	api.PostFeedback.Name:   getsItems | putsItems | checksItems,
	api.RunAgent.Name:       wholeTable | sealsTokens | startsRuns,
}

// IAM knows no action for a transaction: it authorises each of its items.
var tableActions = map[need]string{
	getsItems: "dynamodb:GetItem", queriesItems: "dynamodb:Query", putsItems: "dynamodb:PutItem",
	deletesItems: "dynamodb:DeleteItem", checksItems: "dynamodb:ConditionCheckItem",
}

var keyActions = map[need]string{sealsTokens: "kms:Encrypt", unsealsTokens: "kms:Decrypt"}

func (n need) actions(of map[need]string) (actions []string) {
	for _, one := range slices.Sorted(maps.Keys(of)) {
		if n.has(one) {
			actions = append(actions, of[one])
		}
	}
	return actions
}

// grant allows a function's role what it needs, but for starting runs, and returns the variables that name it all.
func (l *Loupe) grant(role awsiam.Role, f function) map[string]*string {
	needs, environment := f.needs, map[string]*string{cloud.NameVariable: &f.name}
	if actions := needs.actions(tableActions); actions != nil {
		allow(role, actions, *l.Table.TableArn())
		environment[cloud.TableVariable] = l.Table.TableName()
	}
	if actions := needs.actions(keyActions); actions != nil {
		allow(role, actions, *l.tokenKey.KeyArn())
		environment[cloud.KeyVariable] = l.tokenKey.KeyArn()
	}
	if needs.has(publishes) {
		l.channels.GrantPublish(role)
		environment[cloud.EventsHTTPVariable] = l.events.HttpDns()
	}
	if needs.has(subscribes) {
		l.events.GrantConnect(role)
		l.channels.GrantSubscribe(role)
		environment[cloud.EventsHTTPVariable] = l.events.HttpDns()
		environment[cloud.EventsRealtimeVariable] = l.events.RealtimeDns()
		environment[cloud.MaxStreamVariable] = new(maxStream.String())
	}
	if needs.has(callsModel) {
		l.grantBedrock(role, l.modelsOf(f))
		l.grantSecrets(role, cloud.AllSecrets)
	} else if needs.has(callsHost) {
		l.grantSecrets(role, cloud.HostSecrets)
	}
	return environment
}

func (l *Loupe) grantSecrets(role awsiam.Role, prefix string) {
	secrets := l.Config.Secrets()
	for _, path := range slices.Sorted(maps.Keys(secrets)) {
		id := secrets[path].ID
		if id == "" || !strings.HasPrefix(path, prefix) {
			continue
		}
		const suffix = "-??????" // which Secrets Manager adds to a name
		resources := []string{id, id + suffix}
		if !strings.HasPrefix(id, "arn:") {
			resources = []string{l.arn("secretsmanager", *l.stack().Region(), *l.stack().Account(), "secret:"+id+suffix)}
		}
		allow(role, []string{"secretsmanager:GetSecretValue"}, resources...)
	}
}

func grantNetwork(role awsiam.Role) {
	allow(role, []string{
		"ec2:CreateNetworkInterface", "ec2:DescribeNetworkInterfaces", "ec2:DescribeSubnets",
		"ec2:DeleteNetworkInterface", "ec2:AssignPrivateIpAddresses", "ec2:UnassignPrivateIpAddresses",
	}, "*")
	excuseWildcard(role, `^Resource::\*$`, "Lambda requires the network interface actions on every resource to attach a function to a VPC.")
}

func allow(role awsiam.IRole, actions []string, resources ...string) awsiam.PolicyStatement {
	statement := awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions: jsii.Strings(actions...), Resources: jsii.Strings(resources...),
	})
	role.AddToPrincipalPolicy(statement)
	return statement
}

func (l *Loupe) arn(service, region, account, resource string) string {
	return strings.Join([]string{"arn", *l.stack().Partition(), service, region, account, resource}, ":")
}
