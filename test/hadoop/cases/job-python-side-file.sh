# Executable Python scripts, a module that both import, a shipped table under another name, and a counter.
# Needs python3.
mkdir src
printf '%s\n' '{"country": "de", "cents": 1250}' '{"country": "fr", "cents": 300}' 'not json' \
  '{"country": "jp", "cents": 99}' '{"country": "de", "cents": 50}' '{"country": "xx", "cents": 1}' >in
printf 'de\tEurope\nfr\tEurope\njp\tアジア\n' >src/regions-v2.tsv
cat >src/pairs.py <<'EOF'
def read(lines):
    return (line.rstrip("\n").split("\t") for line in lines)
EOF
cat >src/map.py <<'EOF'
#!/usr/bin/env python3
import json, sys
import pairs

regions = dict(pairs.read(open("regions", encoding="utf-8")))
for line in sys.stdin:
    try:
        sale = json.loads(line)
    except ValueError:
        print("reporter:counter:Sales,Unreadable,1", file=sys.stderr)
    else:
        print(regions.get(sale["country"], "unknown"), sale["cents"], sep="\t")
EOF
cat >src/reduce.py <<'EOF'
#!/usr/bin/env python3
import itertools, sys
import pairs

for region, rows in itertools.groupby(pairs.read(sys.stdin), key=lambda row: row[0]):
    print(f"{region}\t{sum(int(cents) for _, cents in rows) / 100:.2f}")
EOF
chmod +x src/map.py src/reduce.py
streaming -files 'src/map.py,src/reduce.py,src/pairs.py,src/regions-v2.tsv#regions' -cmdenv PYTHONUTF8=1 -cmdenv PYTHONPATH=. \
  -input in -output out -mapper map.py -reducer reduce.py -numReduceTasks 2
