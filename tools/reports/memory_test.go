package reports

import (
	"context"
	"runtime/metrics"
	"testing"
	"testing/synctest"
)

func TestTheHeapIsTightUntilTheLastLargeCallEnds(t *testing.T) {
	growth := func() uint64 {
		synctest.Wait()
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	synctest.Test(t, func(t *testing.T) {
		usual := growth()
		first, endFirst := context.WithCancel(t.Context())
		second, endSecond := context.WithCancel(t.Context())
		keepHeapTight(first)
		keepHeapTight(second)
		endFirst()
		during := growth()
		endSecond()
		if after := growth(); during != tightGrowth || after != usual {
			t.Errorf("the growth was %d, then %d, and then %d", usual, during, after)
		}
	})
}
