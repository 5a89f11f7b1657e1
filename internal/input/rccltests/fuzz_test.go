package rccltests

import (
	"math"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("# nThread 1 nGpus 2\n# Rank 0 Pid 1 on a\n# Rank 1 Pid 1 on a\n# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n" +
		"1024 256 float sum -1 10.5 0.10 0.10 0 10.1 0.10 0.10 0a:1:2 [0] NCCL INFO x\n2048 512 half sum\n 1.0 2.0 3.0 0\n")
	f.Add("collective,ranks,size,type,redop,inplace,time,algbw,busbw\nAllReduce,8,1024,float,sum,0,10,0.1,0.2\n")
	f.Add(`{"name":"AllGather","ranks":2,"size":64,"type":"half","time":3,"algBw":1,"busBw":1}`)
	f.Add(`{"args":["all_reduce_perf"],"config":{"devices":[{"hostname":"a"}]},"results":[{"size":8,"type":"float","in_place":{"time":2}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Parse("log", []byte(text))
		if err != nil {
			return
		}
		for _, run := range log.Runs {
			for _, row := range run.Rows {
				if row.Bytes <= 0 || !(row.US > 0) || math.IsInf(row.US, 0) || run.Ranks < 0 {
					t.Errorf("kept the row %+v of %d ranks", row, run.Ranks)
				}
			}
		}
	})
}

func TestTooManyLines(t *testing.T) {
	if _, err := Parse("log", []byte(strings.Repeat("\n", maxLines+1))); err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("got %v", err)
	}
}
