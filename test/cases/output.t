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

== UTF-16 with no mark is refused, and --encoding reads it
$ printf 'wheel turns\n' | iconv -t UTF-16LE >le; printf 'wheel turns\n' | iconv -t UTF-16BE >be
$ mapper le
? 1
! le: .*UTF-16
! --encoding
$ shuffle be
? 1
! be: .*UTF-16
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
$ printf '%04095d\r\n\r\n\r\r\n%09000d\r\na\n' 0 0 >in; shuffle --skip-lines 3 --header --max-line 9000b in | wc -c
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

== output that would be read again as input is refused, and the file stays as it was
$ mkdir d; seq 3 >d/in; mapper d >>d/in; mapper <d/in >>d/in; partition -n 2 d/in >>d/in; reducer count -o /dev/fd/3 d/in 3>>d/in; shuffle -m d/in >>d/in; cat d/in
1
2
3
! (?s)(is also the output.*){5}
$ mapper d >d/out
? 1
! d/out: .*is also the output

== -o takes a descriptor's name, but not one that the shell left free
$ echo old >log; echo a | shuffle -o /dev/stderr 2>>log; shuffle -o >(cat >>log) <<<b; wait $!; cat log
old
a
b
$ echo a | shuffle -o /dev/fd/3 3>&-
? 1
! bad file descriptor

== -o refuses a name that promises a format that is not written
$ echo a | shuffle -o x.xz
? 2
! --compress none
$ echo a | shuffle -o x.xz --compress none; cat x.xz
a

== a replaced folder keeps its mode
$ echo a | partition -n 1 -o out; chmod 750 out; echo b | partition -n 1 --force -o out; find out -perm 750
out

== SIGQUIT leaves nothing behind
$ mkfifo f; set -m; partition -n 2 -o out f & exec 3>f; until compgen -G '.millrace-*' >/dev/null; do echo a >&3; sleep 0.01; done; kill -QUIT $!; wait $! 2>/dev/null; echo $?; ls -A
131
f

== too few descriptors leave nothing behind
$ seq 99 >in; for n in 4 5 6 7 8 9 10 12; do (ulimit -n $n; partition -n 4 --exec cat -o out in) 2>/dev/null; echo $?; rm -rf out; done | sort -u | grep -v 0; ls -A
1
in

== too few descriptors never crash a tool
$ echo a >in; for n in 7 8 9 10 11; do (ulimit -n $n; partition --per-key --name 'a/{}' -o out$n in; joiner -o joined in in); done 2>&1 | grep -c 'fatal error' || true
0

== a child that asks the terminal fails, and is not stopped
$ timeout 60 script -qec "echo a | partition -n 1 --exec 'read -r answer </dev/tty'" /dev/null | grep -c '/dev/tty: No such device'
1
? 1

== -h is help, unless it has another meaning
$ mapper -h | cmp - <(mapper --help); streamjob -h | cmp - <(streamjob --help); printf '1M\n2K\n' | shuffle -h
2K
1M

== zstd has the same bytes on any number of cores
$ seq 500000 >in; for n in 1 2 5; do mapper --select 1 --parallel $n --compress zstd in | cksum; done | uniq | wc -l; mapper --select 1 --compress zstd in | zstd -d | cmp - in
1
