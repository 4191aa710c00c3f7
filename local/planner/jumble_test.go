package planner_test

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Whatever the words, the planner must end with an answer, and never write a call that the tools refuse.
func TestJumbledWordsNeverBreakAQuery(t *testing.T) {
	th := serveScript(t, "sqlite", newFile(t), airline)
	words := strings.Split(`legs,carriers,carrier,name,origin,seats sold,delay,grade,cancelled,departed,departed at,founded year,id,Lima,A+,
		Northwind Air,how many,count,distinct,total,average,max,latest,by,by,per,which,list,top,3,lowest,most,not,without,with,and,or,vs,
		compare,is,over,between,in,of,from,to,2026,March,since,last,month,year,daily,",-,this chart,'`, ",")
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the questions must repeat
	answered := 0
	for range 300 {
		var question []string
		for range 1 + random.IntN(6) {
			question = append(question, strings.TrimSpace(words[random.IntN(len(words))]))
		}
		fresh := th
		out := fresh.ask(t, strings.Join(question, " "))
		if strings.Contains(out.answer, "I could not answer") {
			t.Errorf("%q: %s", question, out.answer)
		}
		if out.table != nil {
			answered++
		}
	}
	if answered < 15 {
		t.Errorf("only %d questions reached a query", answered)
	}
}
