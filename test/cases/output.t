# What the tools share, seen through shuffle.

== -o follows links, even to nothing, and keeps a file's mode
$ echo old >real; chmod 640 real; ln -s real link; ln -s new dangling; echo a | shuffle -o link; echo b | shuffle -o dangling; cat real new; find . -type l | sort; find . -perm 640
a
b
./dangling
./link
./real

== -o writes a FIFO or a device in place
$ mkfifo f; echo a | shuffle -o f & cat f; wait; test -p f; echo b | shuffle -o /dev/null
a
$ echo one >log; echo two | shuffle -o /dev/stdout >>log; cat log
one
two

== -o fails before any work if it cannot be written
$ yes | shuffle -o gone/out
? 1
! cannot write gone/out: no such file
$ mkdir d; shuffle -o d
? 1
! is a directory

== output is compressed by suffix or on request
$ echo a | shuffle -o x.gz; gzip -dc x.gz; echo b | shuffle --compress gzip | gzip -dc; echo c | shuffle --compress none -o y.gz; cat y.gz
a
b
c
$ echo d | shuffle -o x.zst; head -c 4 x.zst | od -An -tx1 | tr -d ' '; shuffle <x.zst
28b52ffd
d

== a closed pipe ends a tool as it ends sort
$ seq 500000 | shuffle | head -1; echo "${PIPESTATUS[1]}"
1
141

== a subdirectory is an error before any output
$ mkdir -p d/sub; echo a >d/a; mapper d
? 1
! d/sub: is a subdirectory

== a file's name cannot forge a line of stderr
$ shuffle $'a\nb\033' 2>&1
shuffle: a\\nb\\x1b: no such file or directory
? 1

== stdin that is a file is read from where it stands
$ seq 200000 >in; { read -r _; shuffle -n --top 1; cat; } <in
2

== text that only looks like compression is text
$ printf 'BZh\nPK\n' | shuffle
BZh
PK

== a task's stdin is data, whatever it starts with
$ printf 'BZh91AY&SY\n' | mapreduce_task_id=t shuffle
BZh91AY&SY
$ mapreduce_task_id=t shuffle --header
? 2
! Hadoop task

== a task says that it is alive while it works
$ mkfifo e; yes | mapreduce_task_id=t shuffle --top 1 2>e & head -1 e | cut -d' ' -f1,2; kill $!
reporter:status:shuffle read

== --stats and --progress go to stderr
$ seq 100000 >in; shuffle --stats --progress -S 256K in | wc -l | tr -d ' '
100000
! \x1b\[\?7l.*100%.*\x1b\[\?7h
! read +100,000 records, 575 KiB
! wrote +100,000 records
! spills +[1-9]

== UTF-16 with no mark draws a warning, and --encoding reads it
$ printf 'wheel turns\n' | iconv -t UTF-16LE >le; printf 'wheel turns\n' | iconv -t UTF-16BE >be
$ mapper le >/dev/null
! le looks like UTF-16.*--encoding
$ shuffle be >/dev/null
! be looks like UTF-16
$ mapper --encoding utf-16be be
wheel\t1
turns\t1

== a folder on stdin is not taken for one called -
$ mkdir ./-; echo a >./-/f; shuffle <.
? 1
! -: is a directory

== a compressed file that is cut off within its signature is an error, and text of that name is text
$ echo a | gzip | head -c 2 >cut.gz; shuffle cut.gz
? 1
! cut.gz: the gzip data is cut off
$ echo B >text.bz2; printf B >text; shuffle text.bz2 text
B
B

== lines before the data may be long and end in any way, up to --max-line
$ printf '%04095d\r\n\r\r\n%09000d\ra\n' 0 0 >in; shuffle --skip-lines 3 --header --max-line 9000b in | wc -c
9003
$ shuffle --skip-lines 3 --header --max-line 8999b in
? 1
! in:4: the line is longer
$ shuffle --skip-lines 1 --max-line 1M </dev/zero
? 1
! -:1: the line is longer

== zeros may pad a gzip file, but not stand in the middle of it
$ { echo a | gzip; gzip </dev/null; echo b | gzip; head -c 9000 /dev/zero; } >padded.gz; shuffle padded.gz
a
b
$ cat padded.gz padded.gz | shuffle
? 1
! the gzip data is corrupt: data follows a stretch of zeros
$ { echo a | gzip; echo b | gzip | head -c 5; } | shuffle
? 1
! the gzip data is cut off
