package loupe

import (
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"
)

// excuse tells cdk-nag why one of its AwsSolutions rules does not apply to a construct or its children.
func excuse(construct constructs.IConstruct, rule, reason string) {
	suppress(construct, &cdknag.NagPackSuppression{Id: new("AwsSolutions-" + rule), Reason: &reason})
}

// excuseWildcard excuses only the wildcards of a role's policy that match a pattern. Call it after the grant.
func excuseWildcard(role constructs.IConstruct, pattern, reason string) {
	suppress(role, &cdknag.NagPackSuppression{
		Id: new("AwsSolutions-IAM5"), Reason: &reason,
		AppliesTo: &[]any{&cdknag.RegexAppliesTo{Regex: new("/" + pattern + "/")}},
	})
}

func suppress(construct constructs.IConstruct, suppression *cdknag.NagPackSuppression) {
	cdknag.NagSuppressions_AddResourceSuppressions(construct, &[]*cdknag.NagPackSuppression{suppression}, new(true))
}
