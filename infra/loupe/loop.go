package loupe

import (
	"math"
	"reflect"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseventstargets"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctionstasks"
	"github.com/aws/jsii-runtime-go"

	"github.com/superset-loupe/loupe/shared/cloud"
)

const busyPause = 3 * time.Second

// addLoop adds the state machine, whose state is a cloud.Loop, and lets the functions that start runs start it.
func (l *Loupe) addLoop(functions []function) {
	l.Machine = sfn.NewStateMachine(l.Construct, new("Loop"), &sfn.StateMachineProps{
		StateMachineType: sfn.StateMachineType_STANDARD,
		DefinitionBody:   sfn.DefinitionBody_FromChainable(l.loopStates()),
		Timeout:          duration(l.longestRun() + 2*time.Minute),
	})
	excuse(l.Machine, "SF1", "A Standard workflow keeps 90 days of history, and it holds only ids.")
	excuse(l.Machine, "SF2", "Loupe's own spans time a run; X-Ray would add to the cost of every question.")
	excuseWildcard(l.Machine.Role(), `\.Arn>:\*$`, "The CDK lets a task invoke the versions of its own function.")

	for _, f := range functions {
		if f.needs.has(startsRuns) {
			l.Machine.GrantStartExecution(l.Functions[f.name])
			l.Functions[f.name].AddEnvironment(new(cloud.MachineVariable), l.Machine.StateMachineArn(), nil)
		}
	}

	// No catch sees an execution time out or be stopped, nor the closer itself fail.
	awsevents.NewRule(l.Construct, new("LoopFailed"), &awsevents.RuleProps{
		EventPattern: &awsevents.EventPattern{
			Source:     jsii.Strings("aws.states"),
			DetailType: jsii.Strings("Step Functions Execution Status Change"),
			Detail: &map[string]any{
				"stateMachineArn": []any{l.Machine.StateMachineArn()},
				"status":          []string{"FAILED", "TIMED_OUT", "ABORTED"},
			},
		},
		Targets: &[]awsevents.IRuleTarget{awseventstargets.NewLambdaFunction(l.Functions[closeFunction], nil)},
	})
}

func (l *Loupe) loopStates() sfn.IChainable {
	// Giving up on a busy run would fail it under a healthy worker, so this outlasts the longest step.
	step := l.task("Step", stepFunction, &sfn.RetryProps{
		Errors:      jsii.Strings(reflect.TypeFor[cloud.BusyError]().Name()),
		Interval:    duration(busyPause),
		BackoffRate: new(1.0),
		MaxAttempts: new(math.Ceil(float64(l.longestRun()+timeToFinish) / float64(busyPause))),
	})
	failed := sfn.NewFail(l.Construct, new("Failed"), &sfn.FailProps{
		Error: new("StepFailed"), Cause: new("A step kept failing. The step function's log says why."),
	})
	step.AddCatch(l.task("Close", closeFunction).Next(failed), &sfn.CatchProps{ResultPath: new("$.caught")})

	return step.Next(sfn.NewChoice(l.Construct, new("More"), nil).
		When(sfn.Condition_BooleanEquals(new("$.more"), new(true)), step, nil).
		Otherwise(sfn.NewSucceed(l.Construct, new("Done"), nil)))
}

// task invokes a function that is safe to repeat, so every error is retried: the given ones first.
func (l *Loupe) task(id, name string, retries ...*sfn.RetryProps) awsstepfunctionstasks.LambdaInvoke {
	target := l.Functions[name]
	task := awsstepfunctionstasks.NewLambdaInvoke(l.Construct, &id, &awsstepfunctionstasks.LambdaInvokeProps{
		LambdaFunction:           target,
		PayloadResponseOnly:      new(true),
		RetryOnServiceExceptions: new(false),
		TaskTimeout:              sfn.Timeout_Duration(target.Timeout().Plus(duration(timeToFinish))),
	})
	throttled := &sfn.RetryProps{ // common on a new account, which may run only ten functions at once
		Errors:   jsii.Strings("Lambda.TooManyRequestsException"),
		Interval: duration(time.Second), MaxDelay: duration(8 * time.Second), MaxAttempts: new(15.0),
		JitterStrategy: sfn.JitterType_FULL,
	}
	others := &sfn.RetryProps{Errors: jsii.Strings("States.ALL"), Interval: duration(time.Second), MaxAttempts: new(3.0)}
	for _, retry := range append(retries, throttled, others) {
		task.AddRetry(retry)
	}
	return task
}
