package loupe_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"
	"github.com/google/go-cmp/cmp"

	"github.com/superset-loupe/loupe/infra/loupe"
	"github.com/superset-loupe/loupe/shared/chat"
)

// These tests hold what an emulator does not enforce. local/cloud runs the stack.

func TestMain(m *testing.M) {
	defer jsii.Close()
	m.Run()
}

type resource struct {
	Type, DeletionPolicy string
	Properties           map[string]any
	Metadata             map[string]any
}

type assembly struct {
	dir       string
	Resources map[string]resource
}

func synthesise(t *testing.T, config string, adjust func(awscdk.Stack, *loupe.Props)) assembly {
	props, built := loupe.Props{ConfigFile: config, Binaries: t.TempDir()}, assembly{dir: t.TempDir()}
	functions, err := os.ReadDir("../../functions")
	must(t, err)
	for _, function := range functions {
		must(t, os.WriteFile(filepath.Join(props.Binaries, function.Name()), []byte(function.Name()), 0o600))
	}
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: &built.dir, Context: &map[string]any{
		"aws:cdk:enable-asset-metadata": true, "aws:cdk:enable-path-metadata": true,
	}})
	stack := awscdk.NewStack(app, new("Test"), nil)
	adjust(stack, &props)
	_, err = loupe.New(stack, "Loupe", props)
	must(t, err)
	must(t, json.Unmarshal(chat.JSON(app.Synth(nil).GetStackArtifact(stack.ArtifactId()).Template()), &built))
	return built
}

// find returns the resources of a type, under one function if that is named.
func (a assembly) find(kind, function string) (found []resource) {
	for _, id := range slices.Sorted(maps.Keys(a.Resources)) {
		one := a.Resources[id]
		if path, _ := one.Metadata["aws:cdk:path"].(string); one.Type == "AWS::"+kind && (function == "" || strings.Contains(path, "/"+function+"-function/")) {
			found = append(found, one)
		}
	}
	return found
}

// granted returns what matches a pattern in a function's policy.
func (a assembly) granted(function, pattern string) []string {
	matches := regexp.MustCompile(pattern).FindAllString(string(chat.JSON(a.find("IAM::Policy", function)[0].Properties)), -1)
	slices.Sort(matches)
	return slices.Compact(matches)
}

func (a assembly) file(function, name string) string {
	content, _ := os.ReadFile(filepath.Join(a.dir, a.find("Lambda::Function", function)[0].Metadata["aws:asset:path"].(string), name))
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, what string, got, wanted any) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestTheExampleSuitsANewAccountAndKeepsItsData(t *testing.T) {
	built := synthesise(t, "../example.yaml", func(awscdk.Stack, *loupe.Props) {})

	for _, function := range built.find("Lambda::Function", "") {
		want(t, "reserved concurrency", function.Properties["ReservedConcurrentExecutions"], nil)
		want(t, "the architecture", function.Properties["Architectures"], []any{"arm64"})
	}
	for _, method := range built.find("ApiGateway::Method", "") {
		integration := method.Properties["Integration"].(map[string]any)
		want(t, "whether only a stream outlasts the gateway's quota", integration["TimeoutInMillis"] != nil, integration["ResponseTransferMode"] == "STREAM")
	}
	for _, logs := range built.find("Logs::LogGroup", "") {
		want(t, "log retention", logs.Properties["RetentionInDays"], 30.0)
	}
	readers := built.find("Lambda::EventSourceMapping", "")
	want(t, "the readers of the table's stream", len(readers), 2)
	for _, reader := range readers {
		want(t, "whether a bad record is given up on", reader.Properties["MaximumRetryAttempts"] != nil && reader.Properties["DestinationConfig"] != nil, true)
	}
	table := built.find("DynamoDB::Table", "")[0]
	want(t, "the table's fate", table.DeletionPolicy, "RetainExceptOnCreate")
	want(t, "its expiry", table.Properties["TimeToLiveSpecification"], map[string]any{"AttributeName": "expires", "Enabled": true})
	want(t, "its recovery", table.Properties["PointInTimeRecoverySpecification"], map[string]any{"PointInTimeRecoveryEnabled": true})
	want(t, "API keys and account-wide settings", len(built.find("AppSync::ApiKey", ""))+len(built.find("ApiGateway::Account", "")), 0)

	const actions = `(dynamodb|kms|states|bedrock|appsync):[A-Z*]\w*`
	want(t, "list-models' actions", built.granted("list-models", actions), []string(nil))
	want(t, "stream's actions", built.granted("stream", actions), []string{"appsync:EventConnect", "appsync:EventSubscribe", "dynamodb:GetItem", "dynamodb:Query"})
	want(t, "post-message's use of the key", built.granted("post-message", `kms:\w+`), []string{"kms:Encrypt"})
	want(t, "step's use of the key", built.granted("step", `kms:\w+`), []string{"kms:Decrypt"})
}

func TestOptionsReachOnlyTheFunctionsThatNeedThem(t *testing.T) {
	built := synthesise(t, "testdata/options.yaml", func(stack awscdk.Stack, props *loupe.Props) {
		vpc := awsec2.NewVpc(stack, new("Vpc"), nil)
		props.Network = &loupe.Network{Vpc: vpc, Subnets: *vpc.PrivateSubnets()}
		props.Tune = func(name string, function *awslambda.FunctionProps) {
			if name == "stream" {
				function.MemorySize = new(1024.0)
			}
		}
	})
	stream := built.find("Lambda::Function", "stream")[0].Properties

	want(t, "inline mode's state machines", len(built.find("StepFunctions::StateMachine", "")), 0)
	want(t, "its stream's binary", built.file("stream", "bootstrap"), "stream-inline")
	want(t, "its time-out, with an hour's profile", stream["Timeout"], 900.0)
	want(t, "its tuned memory", stream["MemorySize"], 1024.0)
	want(t, "its knowledge", built.file("stream", "knowledge/revenue.md"), "Revenue is net of refunds.\n")
	want(t, "a plain route's knowledge", built.file("cancel", "knowledge/revenue.md"), "")

	want(t, "whether a route is in the VPC", stream["VpcConfig"] != nil, true)
	want(t, "whether the relay is", built.find("Lambda::Function", "relay")[0].Properties["VpcConfig"] != nil, false)

	const secrets = `secret:[^"]+`
	want(t, "a model caller's secrets", built.granted("stream", secrets), []string{"secret:loupe/gateway-??????", "secret:loupe/proxy-??????"})
	want(t, "a plain route's", built.granted("cancel", secrets), []string{"secret:loupe/proxy-??????"})
	want(t, "the pruner's", built.granted("prune", secrets), []string(nil))

	want(t, "the models", built.granted("stream", `[^"]*(foundation-model|inference-profile)/[^"]+|bedrock:InferenceProfileArn`), []string{
		":bedrock:*::foundation-model/*",
		":bedrock:*::foundation-model/vendor.routed-v1:0",
		":bedrock:eu-west-1::foundation-model/vendor.plain-4.5",
		":inference-profile/eu.vendor.routed-v1:0",
		"arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1b2c3",
		"bedrock:InferenceProfileArn",
	})
}
