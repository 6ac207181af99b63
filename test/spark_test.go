//go:build spark

package test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/millrace/millrace/internal/sys/child"
	"github.com/millrace/millrace/internal/tooltest"
)

// TestSpark is what "make test-spark" runs, with pyspark's commands on PATH.
func TestSpark(t *testing.T) {
	tooltest.Patience = 10 * time.Minute
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	t.Setenv("SPARK_CONF_DIR", t.TempDir())
	settings := fmt.Sprintf(`spark.ui.enabled false
		spark.executor.memory 512m
		spark.network.timeout 600s
		spark.driver.extraClassPath %[1]s
		spark.executor.extraClassPath %[1]s
		spark.driver.extraJavaOptions %[2]s
		spark.executor.extraJavaOptions %[2]s`, sparkJars(t), shortLived+" -XX:SharedArchiveFile="+shareClasses(t))
	if err := os.WriteFile(os.Getenv("SPARK_CONF_DIR")+"/spark-defaults.conf", []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	master := startSpark(t, `spark://127.0.0.1:\d+`, "master.Master")
	for range 2 {
		startSpark(t, "Successfully registered", "worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", t.TempDir(), master)
	}
	options := fmt.Sprintf("--engine spark --launcher 'spark-submit --master %s'", master)
	t.Setenv("ON_WORKERS", options)
	t.Run("cases", func(t *testing.T) { runTranscript(t, "cluster/spark.t") })
	t.Run("tpch", func(t *testing.T) {
		tooltest.CompareTPCH(t, "streamjob "+options, "cp -R", "cat")
	})
}

// A small job is mostly JVMs starting, for which the optimising compiler and the checking of classes are a waste.
const shortLived = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmn128m -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"

func sparkJars(t *testing.T) string {
	t.Helper()
	return strings.TrimSpace(tooltest.Bash(t, t.TempDir(), `"$(dirname "$(command -v spark-submit)")/python3" -c "import pyspark; print(*pyspark.__path__)"`).Stdout) + "/jars/*"
}

// shareClasses returns an archive of the classes that a small job loads, ready parsed, which halves a JVM's start.
// It serves only a class path that starts with the jars.
func shareClasses(t *testing.T) string {
	t.Helper()
	archive := strings.TrimSuffix(sparkJars(t), "jars/*") + "classes.jsa"
	got := tooltest.Bash(t, t.TempDir(), `set -e; test ! -e "$ARCHIVE" || exit 0; seq 3 >in
		streamjob --quiet --pipe 'sort | uniq -c' -input in -output out -numReduceTasks 2 --engine spark \
			--launcher "spark-submit --master local --driver-class-path '$JARS' --driver-java-options '$OPTIONS -XX:DumpLoadedClassList=list'"
		java -Xshare:dump -XX:+UseSerialGC -XX:SharedClassListFile=list -XX:SharedArchiveFile=made -cp "$JARS"; mv made "$ARCHIVE"`,
		"ARCHIVE="+archive, "JARS="+sparkJars(t), "OPTIONS="+shortLived)
	if got.Status != 0 {
		t.Fatalf("no archive of classes:\n%s", got.Stderr)
	}
	return archive
}

// startSpark starts a daemon on loopback, and returns what it says that ready matches.
func startSpark(t *testing.T, ready, class string, args ...string) string {
	t.Helper()
	cmd := exec.Command("spark-class", append([]string{"org.apache.spark.deploy." + class, "--host", "127.0.0.1", "--port", "0", "--webui-port", "0"}, args...)...)
	cmd.Env = append(os.Environ(), "SPARK_DAEMON_JAVA_OPTS="+shortLived+" -Dspark.master.rest.enabled=false -Dspark.worker.timeout=600")
	log, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	daemon, err := child.Start(context.Background(), cmd)
	if err != nil {
		t.Fatalf("%v: run make test-spark", err)
	}
	t.Cleanup(func() {
		daemon.End()
		_ = daemon.Wait() // it has been killed
	})
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); said.WriteString(lines.Text() + "\n") {
		if found := regexp.MustCompile(ready).FindString(lines.Text()); found != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return found
		}
	}
	t.Fatalf("Spark's %s did not start:\n%s", class, &said)
	return ""
}
