package test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/tooltest"
)

// oneOfEach is a header and a row for each table. "make test-tpch" checks the answers on real data.
var oneOfEach = map[string]string{
	"region":   "r_regionkey,r_name\n1,EUROPE",
	"nation":   "n_nationkey,n_name,n_regionkey\n1,GERMANY,1",
	"part":     "p_partkey,p_name,p_mfgr,p_brand,p_type,p_size,p_container\n1,green,m,Brand#23,PROMO BRASS,15,MED BOX",
	"supplier": "s_suppkey,s_name,s_address,s_nationkey,s_phone,s_acctbal,s_comment\n1,s,a,1,13-1,5.00,c",
	"partsupp": "ps_partkey,ps_suppkey,ps_availqty,ps_supplycost\n1,1,7,2.00",
	"customer": "c_custkey,c_name,c_address,c_nationkey,c_phone,c_acctbal,c_mktsegment,c_comment\n1,n,a,1,13-1,5.00,BUILDING,c",
	"orders":   "o_orderkey,o_custkey,o_orderstatus,o_totalprice,o_orderdate,o_orderpriority,o_shippriority,o_comment\n1,1,F,9.00,1995-01-01,1-URGENT,0,c",
	"lineitem": "l_orderkey,l_partkey,l_suppkey,l_quantity,l_extendedprice,l_discount,l_tax,l_returnflag,l_linestatus," +
		"l_shipdate,l_commitdate,l_receiptdate,l_shipinstruct,l_shipmode\n1,1,1,2,9.00,0.05,0.01,R,F,1995-09-02,1995-09-03,1995-09-04,NONE,AIR",
}

// The last table that a query names is then taken away. As a rule that fails a stage inside <(...), which the shell would ignore.
func TestATPCHQueryIsTheSameAsAPlanAndFailsIfAnyStageDoes(t *testing.T) {
	t.Parallel()
	scripts := glob(t, filepath.Join(tooltest.Root(t), "examples", "tpch", "q*.sh"))
	if len(scripts) != 22 {
		t.Fatalf("there are %d queries", len(scripts))
	}
	tableUse := regexp.MustCompile(`\$dir/(\w+)`)
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for table, text := range oneOfEach {
				saveText(t, dir, table+".csv", text+"\n")
			}
			run := func(runner string) tooltest.Result {
				return tooltest.Bash(t, dir, runner+` "$SCRIPT" . csv`, "SCRIPT="+script)
			}
			if want, got := run("bash"), run("streamjob --script"); want.Status != 0 || got.Status != 0 || got.Stdout != want.Stdout {
				t.Errorf("bash gives %+v, and the plan %+v", want, got)
			}
			uses := tableUse.FindAllStringSubmatch(read(t, script), -1)
			file := uses[len(uses)-1][1] + ".csv"
			if err := os.Remove(filepath.Join(dir, file)); err != nil {
				t.Fatal(err)
			}
			for _, runner := range []string{"bash", "streamjob --script"} {
				if got := run(runner); got.Status == 0 || !strings.Contains(got.Stderr, file) {
					t.Errorf("without %s, %s has status %d:\n%s", file, runner, got.Status, got.Stderr)
				}
			}
		})
	}
}
