# Records of several lines, cut at a delimiter, with the job's settings in a -conf file.
mkdir src
printf 'name: oak\nkind: tree\n%%\nname: rye\nkind: grass\n%%\nname: ash\nkind: tree' >in
cat >src/job.xml <<'EOF'
<?xml version="1.0"?>
<configuration>
  <!-- A line that holds only a percent sign ends a record. -->
  <property><name>textinputformat.record.delimiter</name><value>&#10;%&#10;</value></property>
  <property><name>mapreduce.job.reduces</name><value>2</value></property>
</configuration>
EOF
cat >src/kinds.awk <<'EOF'
$1 == "name:" { name = $2 }
$1 == "kind:" { print $2 "\t" name }
EOF
streaming -conf src/job.xml -files src/kinds.awk -input in -output out -mapper 'awk -f kinds.awk' -reducer 'reducer set'
