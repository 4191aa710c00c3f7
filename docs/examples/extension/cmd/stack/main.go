// Command stack is this module's CDK app: stack CONFIG BINARIES. It writes to CDK_OUTDIR, or cdk.out.
package main

import (
	"cmp"
	"log"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/superset-loupe/loupe/infra/loupe"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: stack CONFIG BINARIES")
	}
	if err := synthesise(loupe.Props{ConfigFile: os.Args[1], Binaries: os.Args[2]}); err != nil {
		log.Fatal(err)
	}
}

func synthesise(props loupe.Props) error {
	defer jsii.Close()
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: new(cmp.Or(os.Getenv("CDK_OUTDIR"), "cdk.out"))})
	if _, err := loupe.New(awscdk.NewStack(app, new("ExtendedLoupe"), nil), "Loupe", props); err != nil {
		return err
	}
	app.Synth(nil)
	return nil
}
