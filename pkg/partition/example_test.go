package partition_test

import (
	"fmt"
	"log"

	"github.com/millrace/millrace/pkg/partition"
)

// byLength keeps words of one length together.
type byLength struct{}

func (byLength) Bucket(key, _ []byte, n int) (int, error) { return min(len(key), n-1), nil }

// A mapper that prints its lines behind tags has its own rule obeyed by a stock Hadoop cluster.
func ExampleRule() {
	const reducers = 3
	for _, word := range []string{"a", "mill"} {
		bucket, err := partition.Assign(byLength{}, []byte(word), []byte(word+"\t1"), reducers)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s%s goes to %d\n", partition.Tag(bucket, reducers), word, bucket)
	}
	// Output:
	// AAACa goes to 1
	// AAAAmill goes to 2
}

func ExampleHash() {
	fmt.Println(partition.Text.Sum([]byte("hello")), partition.String.Sum([]byte("hello")))
	// Output: 127791473 99162322
}
